#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "base/out_of_memory.h"
#include "file/compression/coder.h"

namespace slimprof::internal {
namespace {

constexpr const char* kDamaged = "damaged, or a checksum does not match";
constexpr const char* kNoHeader = "a member has no valid header";

class GzipDecoder final : public Coder {
 public:
  ~GzipDecoder() override { inflateEnd(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    constexpr int kGzipOnly = 16;
    if (stream_.state == nullptr &&
        inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) {
      return OutOfMemoryError();
    }
    switch (StepStream(stream_, flow, [](z_stream* stream) {
      return inflate(stream, Z_NO_FLUSH);
    })) {
      case Z_OK:
      case Z_BUF_ERROR:
        return false;
      case Z_STREAM_END:
        inflateReset(&stream_);
        return true;
      case Z_MEM_ERROR:
        return OutOfMemoryError();
      default:
        return absl::DataLossError(Cause());
    }
  }

 private:
  const char* Cause() const {
    if (stream_.msg == nullptr) return kDamaged;
    const std::string_view message = stream_.msg;
    if (message == "incorrect data check") return "the checksum does not match";
    return message == "incorrect header check" ? kNoHeader : stream_.msg;
  }

  z_stream stream_ = {};
};

class Bzip2Decoder final : public Coder {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (stream_.state == nullptr &&
        BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK) {
      return OutOfMemoryError();
    }
    switch (StepStream(stream_, flow, BZ2_bzDecompress)) {
      case BZ_OK:
        return false;
      case BZ_STREAM_END:
        BZ2_bzDecompressEnd(&stream_);
        stream_ = {};
        return true;
      case BZ_MEM_ERROR:
        return OutOfMemoryError();
      case BZ_DATA_ERROR_MAGIC:
        return absl::DataLossError(kNoHeader);
      default:
        return absl::DataLossError(kDamaged);
    }
  }

 private:
  bz_stream stream_ = {};
};

class XzDecoder final : public Coder {
 public:
  ~XzDecoder() override { lzma_end(&stream_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (!std::exchange(started_, true) &&
        lzma_stream_decoder(&stream_, UINT64_MAX,
                            LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK) {
      return OutOfMemoryError();
    }
    switch (StepStream(stream_, flow, [](lzma_stream* stream) {
      return lzma_code(stream, LZMA_RUN);
    })) {
      case LZMA_OK:
      case LZMA_BUF_ERROR:
        return false;
      case LZMA_STREAM_END:
        started_ = false;
        return true;
      case LZMA_MEM_ERROR:
        return OutOfMemoryError();
      case LZMA_FORMAT_ERROR:
        return absl::DataLossError(kNoHeader);
      case LZMA_UNSUPPORTED_CHECK:
      case LZMA_OPTIONS_ERROR:
        return absl::DataLossError("an unknown filter or kind of checksum");
      default:
        return absl::DataLossError(kDamaged);
    }
  }

 private:
  lzma_stream stream_ = {};
  bool started_ = false;
};

class ZstdDecoder final : public Coder {
 public:
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  absl::StatusOr<bool> Step(Flow& flow) override {
    if (context_ == nullptr) {
      context_ = ZSTD_createDCtx();
      if (context_ == nullptr) return OutOfMemoryError();
      // For files of `zstd --long`. A window takes memory only as it fills.
      ZSTD_DCtx_setParameter(
          context_, ZSTD_d_windowLogMax,
          ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    const size_t result = StepBuffers<ZSTD_inBuffer, ZSTD_outBuffer>(
        flow, [this](auto* in, auto* out) {
          return ZSTD_decompressStream(context_, out, in);
        });
    switch (ZSTD_getErrorCode(result)) {
      case ZSTD_error_no_error:
        return result == 0;
      case ZSTD_error_memory_allocation:
        return OutOfMemoryError();
      case ZSTD_error_prefix_unknown:
        return absl::DataLossError(kNoHeader);
      default:
        return absl::DataLossError(ZSTD_getErrorName(result));
    }
  }

 private:
  ZSTD_DCtx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Coder> MakeDecoder(Codec codec) {
  if (codec == Codec::kGzip) return std::make_unique<GzipDecoder>();
  if (codec == Codec::kBzip2) return std::make_unique<Bzip2Decoder>();
  if (codec == Codec::kXz) return std::make_unique<XzDecoder>();
  return std::make_unique<ZstdDecoder>();
}

}  // namespace slimprof::internal
