// hunch-webp. Of an animation it gives the first frame, as Pillow does.
#include <webp/demux.h>

#include "tools/decoders/picture.h"

static hn_chunk chunk_of(const WebPDemuxer *file, const char *name) {
    WebPChunkIterator found;
    return WebPDemuxGetChunk(file, name, 1, &found)
               ? (hn_chunk){found.chunk.bytes, found.chunk.size}
               : (hn_chunk){0};
}

int main(int argc, char **argv) {
    WebPData data;
    data.bytes = decoder_open(argc, argv, &data.size);
    const WebPDemuxer *file = WebPDemux(&data);
    if (!file) {
        decoder_refuse(HUNCH_ERROR_INVALID, "the WebP image is truncated or damaged");
    }
    hn_picture picture = {.width = WebPDemuxGetI(file, WEBP_FF_CANVAS_WIDTH),
                          .height = WebPDemuxGetI(file, WEBP_FF_CANVAS_HEIGHT),
                          .x_step = 4,
                          .channels = 3,
                          .sample_size = 1};
    picture.y_step = 4 * (ptrdiff_t)picture.width;
    decoder_expect(picture.width, picture.height, 8); // libwebp keeps two canvases.
    WebPAnimDecoder *frames = WebPAnimDecoderNew(&data, NULL);
    if (!frames || !WebPAnimDecoderGetNext(frames, &picture.data, &(int){0})) {
        decoder_refuse(HUNCH_ERROR_INVALID, "the WebP image is damaged");
    }
    hn_picture_lay_on_white(picture, false);
    decoder_reply_picture(
        picture, decoder_facts((hn_metadata){chunk_of(file, "EXIF"), chunk_of(file, "XMP ")}));
}
