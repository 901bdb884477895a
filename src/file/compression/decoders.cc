#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstdint>
#include <memory>

#include "base/errors.h"
#include "file/compression/codec.h"

namespace slimprof::internal {
namespace {

constexpr const char* kDamaged = "damaged, or a checksum does not match";
constexpr const char* kNoHeader = "a member has no valid header";

absl::StatusOr<bool> DecompressGzip(z_stream& stream, Flow& flow) {
  constexpr int kGzipOnly = 16;
  if (stream.state == nullptr &&
      inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK)
    return OutOfMemoryError();
  const int result = StepStream(stream, flow, inflate, Z_NO_FLUSH);
  if (result == Z_OK || result == Z_BUF_ERROR) return false;
  if (result == Z_STREAM_END) return inflateReset(&stream) == Z_OK;
  if (result == Z_MEM_ERROR) return OutOfMemoryError();
  const std::string_view cause = stream.msg == nullptr ? kDamaged : stream.msg;
  if (cause == "incorrect data check")
    return DataLoss("the checksum does not match");
  return DataLoss(cause == "incorrect header check" ? kNoHeader : cause);
}

absl::StatusOr<bool> DecompressBzip2(bz_stream& stream, Flow& flow) {
  if (stream.state == nullptr &&
      BZ2_bzDecompressInit(&stream, /*verbosity=*/0, /*small=*/0) != BZ_OK) {
    return OutOfMemoryError();
  }
  const int result = StepStream(stream, flow, BZ2_bzDecompress);
  if (result == BZ_OK) return false;
  if (result == BZ_STREAM_END) return BZ2_bzDecompressEnd(&stream) == BZ_OK;
  if (result == BZ_MEM_ERROR) return OutOfMemoryError();
  return DataLoss(result == BZ_DATA_ERROR_MAGIC ? kNoHeader : kDamaged);
}

absl::StatusOr<bool> DecompressXz(lzma_stream& stream, Flow& flow) {
  const auto start = [&stream] {
    return lzma_stream_decoder(&stream, UINT64_MAX,
                               LZMA_TELL_UNSUPPORTED_CHECK) == LZMA_OK;
  };
  if (stream.internal == nullptr && !start()) return OutOfMemoryError();
  const lzma_ret result = StepStream(stream, flow, lzma_code, LZMA_RUN);
  if (result == LZMA_OK || result == LZMA_BUF_ERROR) return false;
  if (result == LZMA_STREAM_END && start()) return true;
  if (result == LZMA_STREAM_END || result == LZMA_MEM_ERROR)
    return OutOfMemoryError();
  if (result == LZMA_UNSUPPORTED_CHECK || result == LZMA_OPTIONS_ERROR)
    return DataLoss("an unknown filter or kind of checksum");
  return DataLoss(result == LZMA_FORMAT_ERROR ? kNoHeader : kDamaged);
}

absl::StatusOr<bool> DecompressZstd(ZSTD_DCtx*& context, Flow& flow) {
  if (context == nullptr) {
    context = ZSTD_createDCtx();
    if (context == nullptr) return OutOfMemoryError();
    // For files of `zstd --long`. A window takes memory only as it fills.
    ZSTD_DCtx_setParameter(
        context, ZSTD_d_windowLogMax,
        ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  const size_t result = StepBuffers<ZSTD_inBuffer, ZSTD_outBuffer>(
      context, flow, ZSTD_decompressStream);
  const ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
  if (code == ZSTD_error_no_error) return result == 0;
  if (code == ZSTD_error_memory_allocation) return OutOfMemoryError();
  return DataLoss(code == ZSTD_error_prefix_unknown
                      ? kNoHeader
                      : ZSTD_getErrorName(result));
}

void EndDecompressZstd(ZSTD_DCtx** context) { ZSTD_freeDCtx(*context); }

}  // namespace

std::unique_ptr<Coder> MakeDecoder(Codec codec) {
  if (codec == Codec::kGzip)
    return MakeCoder<DecompressGzip, inflateEnd, z_stream>();
  if (codec == Codec::kBzip2)
    return MakeCoder<DecompressBzip2, BZ2_bzDecompressEnd, bz_stream>();
  if (codec == Codec::kXz)
    return MakeCoder<DecompressXz, lzma_end, lzma_stream>();
  return MakeCoder<DecompressZstd, EndDecompressZstd, ZSTD_DCtx*>();
}

}  // namespace slimprof::internal
