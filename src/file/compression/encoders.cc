#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/out_of_memory.h"
#include "file/compression/coder.h"

namespace slimprof::internal {
namespace {

absl::Status Failure(int code) {
  return absl::InternalError(absl::StrCat("cannot compress: error ", code));
}

class GzipEncoder final : public Coder {
 public:
  ~GzipEncoder() override { deflateEnd(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    constexpr int kGzipHeader = 16;
    constexpr int kMemoryLevel = 8;
    if (stream_.state == nullptr &&
        deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                     MAX_WBITS + kGzipHeader, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      return OutOfMemoryError();
    }
    const int result = StepStream(stream_, flow, [&](z_stream* stream) {
      return deflate(stream, flow.finish ? Z_FINISH : Z_NO_FLUSH);
    });
    if (result < 0) return Failure(result);
    return result == Z_STREAM_END;
  }

 private:
  z_stream stream_ = {};
};

class Bzip2Encoder final : public Coder {
 public:
  ~Bzip2Encoder() override { BZ2_bzCompressEnd(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (stream_.state == nullptr &&
        BZ2_bzCompressInit(&stream_, /*blockSize100k=*/9, /*verbosity=*/0,
                           /*workFactor=*/0) != BZ_OK) {
      return OutOfMemoryError();
    }
    const int result = StepStream(stream_, flow, [&](bz_stream* stream) {
      return BZ2_bzCompress(stream, flow.finish ? BZ_FINISH : BZ_RUN);
    });
    if (result < 0) return Failure(result);
    return result == BZ_STREAM_END;
  }

 private:
  bz_stream stream_ = {};
};

class XzEncoder final : public Coder {
 public:
  ~XzEncoder() override { lzma_end(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (!std::exchange(started_, true) &&
        lzma_easy_encoder(&stream_, LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC64) !=
            LZMA_OK) {
      return OutOfMemoryError();
    }
    const lzma_ret result = StepStream(stream_, flow, [&](lzma_stream* stream) {
      return lzma_code(stream, flow.finish ? LZMA_FINISH : LZMA_RUN);
    });
    if (result == LZMA_MEM_ERROR) return OutOfMemoryError();
    if (result != LZMA_OK && result != LZMA_STREAM_END) return Failure(result);
    return result == LZMA_STREAM_END;
  }

 private:
  lzma_stream stream_ = {};
  bool started_ = false;
};

class ZstdEncoder final : public Coder {
 public:
  ~ZstdEncoder() override { ZSTD_freeCCtx(context_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (context_ == nullptr) {
      context_ = ZSTD_createCCtx();
      if (context_ == nullptr) return OutOfMemoryError();
      ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
    }
    const size_t result = StepBuffers<ZSTD_inBuffer, ZSTD_outBuffer>(
        flow, [&](auto* in, auto* out) {
          return ZSTD_compressStream2(
              context_, out, in, flow.finish ? ZSTD_e_end : ZSTD_e_continue);
        });
    if (ZSTD_isError(result) != 0) {
      return absl::InternalError(
          absl::StrCat("cannot compress: ", ZSTD_getErrorName(result)));
    }
    return flow.finish && result == 0;
  }

 private:
  ZSTD_CCtx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Coder> MakeEncoder(Codec codec) {
  if (codec == Codec::kGzip) return std::make_unique<GzipEncoder>();
  if (codec == Codec::kBzip2) return std::make_unique<Bzip2Encoder>();
  if (codec == Codec::kXz) return std::make_unique<XzEncoder>();
  return std::make_unique<ZstdEncoder>();
}

}  // namespace slimprof::internal
