// The display shutter (PS3.3 C.7.6.11). Some devices write one of zeros when none is closed, so a
// shape that is incomplete, has no area or lies beside the image is passed over.
#include "tools/hunch-dicom/program.h"

constexpr attribute SHAPES{0x0018, 0x1600, "Shutter Shape"};
constexpr attribute EDGES[] = {{0x0018, 0x1602, "Shutter Left Vertical Edge"},
                               {0x0018, 0x1604, "Shutter Right Vertical Edge"},
                               {0x0018, 0x1606, "Shutter Upper Horizontal Edge"},
                               {0x0018, 0x1608, "Shutter Lower Horizontal Edge"}};
constexpr attribute CENTRE{0x0018, 0x1610, "Center of Circular Shutter"};
constexpr attribute RADIUS{0x0018, 0x1612, "Radius of Circular Shutter"};
constexpr attribute CORNERS{0x0018, 0x1620, "Vertices of the Polygonal Shutter"};
constexpr attribute SHADE{0x0018, 0x1622, "Shutter Presentation Value"};
constexpr attribute FRAME_SHUTTER{0x0018, 0x9472, "Frame Display Shutter Sequence"};

// The file counts from 1.
static hn_dicom_point point_at(int32_t row, int32_t column) {
    return {column - 1, row - 1};
}

static void read_rectangle(const gdcm::DataSet &set, hn_dicom_shutter &shutter) {
    std::vector<int32_t> edges;
    for (const attribute edge : EDGES) {
        const std::vector<int32_t> values = integers_of(set, edge);
        edges.insert(edges.end(), values.begin(), values.end());
    }
    if (edges.size() == 4 && edges[0] < edges[1] && edges[2] < edges[3]) {
        shutter.first = point_at(edges[2], edges[0]);
        shutter.last = point_at(edges[3], edges[1]);
    }
}

static void read_circle(const gdcm::DataSet &set, hn_dicom_shutter &shutter) {
    const std::vector<int32_t> centre = integers_of(set, CENTRE);
    const std::vector<int32_t> radius = integers_of(set, RADIUS);
    if (centre.size() == 2 && radius.size() == 1) {
        shutter.centre = point_at(centre[0], centre[1]);
        shutter.radius = radius[0];
    }
}

static void read_polygon(const gdcm::DataSet &set, hn_dicom_shutter &shutter) {
    const std::vector<int32_t> values = integers_of(set, CORNERS);
    const size_t count = values.size() / 2;
    if (count > HN_DICOM_MOST_CORNERS) {
        decoder_refuse(HUNCH_ERROR_LIMIT, "its shutter is past the limit of %d corners",
                       HN_DICOM_MOST_CORNERS);
    }
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t next = (i + 1) % count;
        shutter.corners[i] = point_at(values[2 * i], values[2 * i + 1]);
        area +=
            1.0 * values[2 * i] * values[2 * next + 1] - 1.0 * values[2 * next] * values[2 * i + 1];
    }
    shutter.corner_count = area != 0 ? count : 0;
}

static bool misses(const hn_reply &image, double left, double top, double right, double bottom) {
    return left >= image.width || top >= image.height || right < 0 || bottom < 0;
}

void describe_shutter(const gdcm::DataSet &image, hn_dicom_reply &reply) {
    hn_dicom_shutter &shutter = reply.shutter;
    const gdcm::DataSet set = holder_of(image, FRAME_SHUTTER);
    const auto has = [&](const char *shape) {
        return bytes_of(set, SHAPES).find(shape) != std::string_view::npos;
    };
    if (has("RECTANGULAR")) {
        read_rectangle(set, shutter);
    }
    if (has("CIRCULAR")) {
        read_circle(set, shutter);
    }
    if (has("POLYGONAL")) {
        read_polygon(set, shutter);
    }
    if (misses(reply.head, shutter.first.x, shutter.first.y, shutter.last.x, shutter.last.y)) {
        shutter.first = shutter.last = {};
    }
    const double x = shutter.centre.x, y = shutter.centre.y, radius = shutter.radius;
    if (misses(reply.head, x - radius, y - radius, x + radius, y + radius)) {
        shutter.radius = 0;
    }
    shutter.shade = bytes_of(set, SHADE).size() >= 2 ? word_of(set, SHADE) : 0;
}
