// JPEG 2000, through OpenJPEG, which from 2.5 also reads the high-throughput form.
#include <algorithm>
#include <openjpeg.h>

#include "tools/hunch-dicom/samples.h"

struct source {
    std::string_view bytes;
    size_t at;
};

static OPJ_SIZE_T read_bytes(void *to, OPJ_SIZE_T wanted, void *context) {
    source &s = *static_cast<source *>(context);
    const size_t given = s.bytes.copy(static_cast<char *>(to), wanted, s.at);
    s.at += given;
    return given ? given : static_cast<OPJ_SIZE_T>(-1);
}

static OPJ_BOOL seek(OPJ_OFF_T position, void *context) {
    source &s = *static_cast<source *>(context);
    s.at = std::min<size_t>(position, s.bytes.size());
    return s.at == static_cast<size_t>(position);
}

static OPJ_OFF_T skip(OPJ_OFF_T count, void *context) {
    const OPJ_OFF_T at = static_cast<OPJ_OFF_T>(static_cast<source *>(context)->at);
    return seek(at + count, context) ? count : -1;
}

static opj_stream_t *open_stream(source &from) {
    opj_stream_t *stream = opj_stream_default_create(OPJ_TRUE);
    if (!stream) {
        throw std::bad_alloc();
    }
    opj_stream_set_user_data(stream, &from, nullptr);
    opj_stream_set_user_data_length(stream, from.bytes.size());
    opj_stream_set_read_function(stream, read_bytes);
    opj_stream_set_seek_function(stream, seek);
    opj_stream_set_skip_function(stream, skip);
    return stream;
}

// A channel may have a sample for only every few pixels.
static std::string interleave(const opj_image_t &image, const hn_reply &r) {
    std::string samples(size_of(r), '\0');
    for (size_t c = 0; c < r.channels; c++) {
        const opj_image_comp_t &channel = image.comps[c];
        if (!channel.data || !channel.w || !channel.h || channel.prec != image.comps[0].prec) {
            damaged("the channels of its compressed image do not agree");
        }
        for (size_t y = 0; y < r.height; y++) {
            const int32_t *row =
                channel.data + std::min<size_t>(y / channel.dy, channel.h - 1) * channel.w;
            for (size_t x = 0; x < r.width; x++) {
                memcpy(&samples[((y * r.width + x) * r.channels + c) * r.sample_size],
                       &row[std::min<size_t>(x / channel.dx, channel.w - 1)], r.sample_size);
            }
        }
    }
    return samples;
}

static stream_header header_of(const opj_image_t &image, bool transformed) {
    const opj_image_comp_t &first = image.comps[0];
    // The decoder undoes the stream's own colour transform, whatever the attributes call it.
    const colours colour = transformed                            ? colours::rgb
                           : image.color_space == OPJ_CLRSPC_SYCC ? colours::ybr
                                                                  : colours::unstated;
    return {first.w,
            first.h,
            image.numcomps == 2 || image.numcomps == 4 ? image.numcomps - 1 : image.numcomps,
            first.prec,
            colour,
            first.sgnd ? stream_header::own_sign : stream_header::header_sign};
}

std::string decompress_jpeg_2000(std::string_view bytes, stream_header &header, hn_reply &reply) {
    source from = {bytes, 0};
    opj_stream_t *stream = open_stream(from);
    opj_codec_t *codec = opj_create_decompress(bytes[0] ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_image_t *image = nullptr;
    if (!opj_setup_decoder(codec, &parameters) || !opj_read_header(stream, codec, &image)) {
        damaged("its compressed image has no sound header");
    }
    const opj_codestream_info_v2_t *coding = opj_get_cstr_info(codec);
    const bool transformed = coding && coding->m_default_tile_info.mct;
    follow_header(header_of(*image, transformed), reply); // Before any memory is spent on it.
    if (!opj_decode(codec, stream, image) || !opj_end_decompress(codec, stream)) {
        damaged("its image cannot be decompressed");
    }
    header = header_of(*image, transformed); // A palette in the stream makes more channels.
    follow_header(header, reply);
    return interleave(*image, reply);
}
