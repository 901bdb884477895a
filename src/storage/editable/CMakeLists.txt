slimprof_add_part(editable SOURCES
  editable_storage.cc function_editor.cc profile_edit.cc)
