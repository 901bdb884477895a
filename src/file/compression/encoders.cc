#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "absl/status/status.h"
#include "base/errors.h"
#include "file/compression/codec.h"

namespace slimprof::internal {
namespace {

absl::Status Failure(auto cause) {
  return absl::InternalError(Cat("cannot compress: error ", cause));
}

absl::StatusOr<bool> CompressGzip(z_stream& stream, Flow& flow) {
  constexpr int kGzipHeader = 16;
  constexpr int kMemoryLevel = 8;
  if (stream.state == nullptr &&
      deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                   MAX_WBITS + kGzipHeader, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return OutOfMemoryError();
  }
  const int result =
      StepStream(stream, flow, deflate, flow.finish ? Z_FINISH : Z_NO_FLUSH);
  if (result < 0) return Failure(result);
  return result == Z_STREAM_END;
}

absl::StatusOr<bool> CompressBzip2(bz_stream& stream, Flow& flow) {
  if (stream.state == nullptr &&
      BZ2_bzCompressInit(&stream, /*blockSize100k=*/9, /*verbosity=*/0,
                         /*workFactor=*/0) != BZ_OK) {
    return OutOfMemoryError();
  }
  const int result = StepStream(stream, flow, BZ2_bzCompress,
                                flow.finish ? BZ_FINISH : BZ_RUN);
  if (result < 0) return Failure(result);
  return result == BZ_STREAM_END;
}

absl::StatusOr<bool> CompressXz(lzma_stream& stream, Flow& flow) {
  if (stream.internal == nullptr &&
      lzma_easy_encoder(&stream, LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC64) !=
          LZMA_OK) {
    return OutOfMemoryError();
  }
  const int result =
      StepStream(stream, flow, lzma_code, flow.finish ? LZMA_FINISH : LZMA_RUN);
  if (result == LZMA_MEM_ERROR) return OutOfMemoryError();
  if (result != LZMA_OK && result != LZMA_STREAM_END) return Failure(result);
  return result == LZMA_STREAM_END;
}

absl::StatusOr<bool> CompressZstd(ZSTD_CCtx*& context, Flow& flow) {
  if (context == nullptr) {
    context = ZSTD_createCCtx();
    if (context == nullptr) return OutOfMemoryError();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  }
  const size_t result = StepBuffers<ZSTD_inBuffer, ZSTD_outBuffer>(
      context, flow, ZSTD_compressStream2,
      flow.finish ? ZSTD_e_end : ZSTD_e_continue);
  if (ZSTD_isError(result) != 0) return Failure(ZSTD_getErrorName(result));
  return flow.finish && result == 0;
}

void EndCompressZstd(ZSTD_CCtx** context) { ZSTD_freeCCtx(*context); }

}  // namespace

std::unique_ptr<Coder> MakeEncoder(Codec codec) {
  if (codec == Codec::kGzip)
    return MakeCoder<CompressGzip, deflateEnd, z_stream>();
  if (codec == Codec::kBzip2)
    return MakeCoder<CompressBzip2, BZ2_bzCompressEnd, bz_stream>();
  if (codec == Codec::kXz)
    return MakeCoder<CompressXz, lzma_end, lzma_stream>();
  return MakeCoder<CompressZstd, EndCompressZstd, ZSTD_CCtx*>();
}

}  // namespace slimprof::internal
