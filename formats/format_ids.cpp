#include "texbake/formats/format_ids.h"

#include <fmt/core.h>

#include <array>
#include <deque>

namespace texbake {
namespace {

constexpr uint32_t kGlRed = 0x1903, kGlRg = 0x8227, kGlRgb = 0x1907, kGlRgba = 0x1908, kGlBgr = 0x80E0,
                   kGlBgra = 0x80E1;
constexpr uint32_t kGlAlpha = 0x1906, kGlLuminanceAlpha = 0x190A;
constexpr uint32_t kGlByte = 0x1400, kGlUByte = 0x1401, kGlShort = 0x1402, kGlUShort = 0x1403;
constexpr uint32_t kGlFloat = 0x1406, kGlHalf = 0x140B, kGl2101010 = 0x8368;

/// PVR channel types.
constexpr uint32_t kUByte = 0, kSByte = 1, kUShort = 4, kSShort = 5, kUInt = 8, kSInt = 9, kFloat = 12, kUFloat = 13;

/// PVR's name for uncompressed pixels: channel letters, then their widths.
constexpr Pvr3Id pvr3_plain(std::string_view letters, std::array<uint64_t, 4> bits, uint32_t channel_type) {
  return {fourcc(letters) | bits[0] << 32 | bits[1] << 40 | bits[2] << 48 | bits[3] << 56, channel_type};
}

constexpr std::nullopt_t kNone = std::nullopt;

constexpr BitLayout rgb_of(int bits) { return {{{0, bits}, {bits, bits}, {2 * bits, bits}}}; }

std::vector<FormatIds> rows_only_read() {
  // clang-format off
  return {
    {.codec = "a8",       .vulkan = {1000470001}},
    {.codec = "rgb8",     .gl = {0x8051, 0x8C41}, .gl_pixels = {kGlBgr, kGlUByte}, .vulkan = {30, 36}, .foreign_layout = BitLayout{{{16, 8}, {8, 8}, {0, 8}}}},
    {.codec = "rgb565",   .gl_pixels = {kGlRgb, 0x8364, 2},    .vulkan = {5},  .foreign_layout = BitLayout{{{0, 5}, {5, 6}, {11, 5}}}},
    {.codec = "rgba4444", .gl_pixels = {kGlBgra, 0x8033, 2},   .vulkan = {3},  .foreign_layout = BitLayout{{{4, 4}, {8, 4}, {12, 4}, {0, 4}}}},
    {.codec = "rgba5551", .gl_pixels = {kGlBgra, 0x8034, 2},   .vulkan = {7},  .foreign_layout = BitLayout{{{1, 5}, {6, 5}, {11, 5}, {0, 1}}}},
    {.codec = "rgba5551", .gl_pixels = {kGlBgra, 0x8366, 2},   .vulkan = {8},  .foreign_layout = BitLayout{{{10, 5}, {5, 5}, {0, 5}, {15, 1}}}},
    {.codec = "rgba16",   .gl_pixels = {kGlRgb, kGlUShort, 2}, .vulkan = {84}, .foreign_layout = rgb_of(16)},
    {.codec = "rgba16f",  .gl_pixels = {kGlRgb, kGlHalf, 2},   .vulkan = {90}, .foreign_layout = rgb_of(16)},
    {.codec = "rgba32f",  .gl_pixels = {kGlRgb, kGlFloat, 4},  .vulkan = {106}, .dxgi = {6}, .foreign_layout = rgb_of(32)},
  };
  // clang-format on
}

/// Where rows share an id, readers take the first.
std::deque<FormatIds> built_in_rows() {
  // clang-format off
  std::deque<FormatIds> rows = {
    // codec, opaque only, GL, GL pixels, Vulkan, DFD model, DXGI, FourCC, masks, PVR 3, PVR 2, PKM
    {"bc1",       false, {0x83F0, 0x8C4C}, {kGlRgb},  {131, 132}, 128, {71, 72}, fourcc("DXT1"), false, Pvr3Id{7},  0x20},
    {"bc1a",      false, {0x83F1, 0x8C4D}, {kGlRgba}, {133, 134}, 128, {71, 72}, fourcc("DXT1"), false, Pvr3Id{7},  0x20},
    {"bc2",       false, {0x83F2, 0x8C4E}, {kGlRgba}, {135, 136}, 129, {74, 75}, fourcc("DXT3"), false, Pvr3Id{9},  0x22},
    {"dxt2",      false, {0x83F2, 0x8C4E}, {kGlRgba}, {135, 136}, 129, {74, 75}, fourcc("DXT2"), false, Pvr3Id{8},  0x21},
    {"bc3",       false, {0x83F3, 0x8C4F}, {kGlRgba}, {137, 138}, 130, {77, 78}, fourcc("DXT5"), false, Pvr3Id{11}, 0x24},
    {"dxt4",      false, {0x83F3, 0x8C4F}, {kGlRgba}, {137, 138}, 130, {77, 78}, fourcc("DXT4"), false, Pvr3Id{10}, 0x23},
    {"bc4",       false, {0x8DBB},         {kGlRed},  {139},      131, {80},     fourcc("ATI1"), false, Pvr3Id{12}},
    {"bc4s",      false, {0x8DBC},         {kGlRed},  {140},      131, {81},     fourcc("BC4S"), false, Pvr3Id{12, kSByte}},
    {"bc5",       false, {0x8DBD},         {kGlRg},   {141},      132, {83},     fourcc("ATI2"), false, Pvr3Id{13}},
    {"bc5s",      false, {0x8DBE},         {kGlRg},   {142},      132, {84},     fourcc("BC5S"), false, Pvr3Id{13, kSByte}},
    {"bc6h",      false, {0x8E8F},         {kGlRgb},  {143},      133, {95},     0,              false, Pvr3Id{14, kUFloat}},
    {"bc6hs",     false, {0x8E8E},         {kGlRgb},  {144},      133, {96},     0,              false, Pvr3Id{14, kFloat}},
    {"bc7",       false, {0x8E8C, 0x8E8D}, {kGlRgba}, {145, 146}, 134, {98, 99}, 0,              false, Pvr3Id{15}},

    {"etc2",      false, {0x9274, 0x9275}, {kGlRgb},  {147, 148}, 161, {}, 0, false, Pvr3Id{22},          kNone, 1},
    {"etc1",      false, {0x8D64},         {kGlRgb},  {147, 148}, 161, {}, 0, false, Pvr3Id{6},           0x36,  0},
    {"etc2-a1",   false, {0x9276, 0x9277}, {kGlRgba}, {149, 150}, 161, {}, 0, false, Pvr3Id{24},          kNone, 4},
    {"etc2-rgba", false, {0x9278, 0x9279}, {kGlRgba}, {151, 152}, 161, {}, 0, false, Pvr3Id{23},          kNone, 3},
    {"eac-r11",   false, {0x9270},         {kGlRed},  {153},      161, {}, 0, false, Pvr3Id{25, kUShort}, kNone, 5},
    {"eac-r11s",  false, {0x9271},         {kGlRed},  {154},      161, {}, 0, false, Pvr3Id{25, kSShort}, kNone, 7},
    {"eac-rg11",  false, {0x9272},         {kGlRg},   {155},      161, {}, 0, false, Pvr3Id{26, kUShort}, kNone, 6},
    {"eac-rg11s", false, {0x9273},         {kGlRg},   {156},      161, {}, 0, false, Pvr3Id{26, kSShort}, kNone, 8},

    {"pvrtc-2",   false, {0x8C03, 0x8A56}, {kGlRgba}, {1000054000, 1000054004}, 164, {}, 0, false, Pvr3Id{1}, 0x18},
    {"pvrtc-2",   true,  {0x8C01, 0x8A54}, {kGlRgb},  {1000054000, 1000054004}, 164, {}, 0, false, Pvr3Id{0}, 0x18},
    {"pvrtc-4",   false, {0x8C02, 0x8A57}, {kGlRgba}, {1000054001, 1000054005}, 164, {}, 0, false, Pvr3Id{3}, 0x19},
    {"pvrtc-4",   true,  {0x8C00, 0x8A55}, {kGlRgb},  {1000054001, 1000054005}, 164, {}, 0, false, Pvr3Id{2}, 0x19},

    {"uastc",     false, {}, {}, {}, 166},
    {"etc1s",     false, {}, {}, {}, 163},

    {"r8",       false, {0x8229, 0x8FBD}, {kGlRed, kGlUByte},      {9, 15},  1, {61},     0,   true,  pvr3_plain("r", {8}, kUByte), 0x16},
    {"rg8",      false, {0x822B, 0x8FBE}, {kGlRg, kGlUByte},       {16, 22}, 1, {49},     0,   false, pvr3_plain("rg", {8, 8}, kUByte)},
    {"rgb8",     false, {0x8051, 0x8C41}, {kGlRgb, kGlUByte},      {23, 29}, 1, {},       0,   true,  pvr3_plain("rgb", {8, 8, 8}, kUByte), 0x15},
    {"rgba8",    false, {0x8058, 0x8C43}, {kGlRgba, kGlUByte},     {37, 43}, 1, {28, 29}, 0,   true,  pvr3_plain("rgba", {8, 8, 8, 8}, kUByte), 0x12},
    {"bgra8",    false, {0x8058, 0x8C43}, {kGlBgra, kGlUByte},     {44, 50}, 1, {87, 91}, 0,   true,  pvr3_plain("bgra", {8, 8, 8, 8}, kUByte), 0x1A},
    {"a8",       false, {0x803C},         {kGlAlpha, kGlUByte},    {9},      1, {65},     0,   true,  pvr3_plain("a", {8}, kUByte), 0x1B},
    {"la8",      false, {0x8045},  {kGlLuminanceAlpha, kGlUByte},  {16},     1, {},       0,   true,  pvr3_plain("la", {8, 8}, kUByte), 0x17},
    {"r8s",      false, {0x8F94},         {kGlRed, kGlByte},       {10},     1, {63},     0,   false, pvr3_plain("r", {8}, kSByte)},
    {"rg8s",     false, {0x8F95},         {kGlRg, kGlByte},        {17},     1, {51},     0,   true,  pvr3_plain("rg", {8, 8}, kSByte), 0x41},
    {"rgba8s",   false, {0x8F97},         {kGlRgba, kGlByte},      {38},     1, {31},     0,   true,  pvr3_plain("rgba", {8, 8, 8, 8}, kSByte), 0x29},
    {"rgb565",   false, {0x8D62},         {kGlRgb, 0x8363, 2},     {4},      1, {85},     0,   true,  pvr3_plain("rgb", {5, 6, 5}, kUShort), 0x13},
    {"rgba4444", false, {0x8056},         {kGlRgba, 0x8033, 2},    {2},      1, {115},    0,   true,  pvr3_plain("rgba", {4, 4, 4, 4}, kUShort), 0x10},
    {"rgba5551", false, {0x8057},         {kGlRgba, 0x8034, 2},    {6},      1, {86},     0,   true,  pvr3_plain("rgba", {5, 5, 5, 1}, kUShort), 0x11},
    {"rgb10a2",  false, {0x8059},         {kGlRgba, kGl2101010, 4}, {64},    1, {24},     0,   false, pvr3_plain("abgr", {2, 10, 10, 10}, kUInt), 0x2A},
    {"a2rgb10",  false, {0x8059},         {kGlBgra, kGl2101010, 4}, {58},    1, {},       0,   false, pvr3_plain("argb", {2, 10, 10, 10}, kUInt), 0x2B},
    {"rgb10a2s", false, {},               {0, 0, 4},               {65},     1, {},       0,   false, pvr3_plain("abgr", {2, 10, 10, 10}, kSInt)},
    {"a2rgb10s", false, {},               {0, 0, 4},               {59},     1, {},       0,   false, pvr3_plain("argb", {2, 10, 10, 10}, kSInt)},
    {"r16",      false, {0x822A},         {kGlRed, kGlUShort, 2},  {70},     1, {56},     0,   false, pvr3_plain("r", {16}, kUShort), 0x42},
    {"rg16",     false, {0x822C},         {kGlRg, kGlUShort, 2},   {77},     1, {35},     0,   true,  pvr3_plain("rg", {16, 16}, kUShort), 0x2D},
    {"rgba16",   false, {0x805B},         {kGlRgba, kGlUShort, 2}, {91},     1, {11},     36,  false, pvr3_plain("rgba", {16, 16, 16, 16}, kUShort), 0x2F},
    {"r16s",     false, {0x8F98},         {kGlRed, kGlShort, 2},   {71},     1, {58},     0,   false, pvr3_plain("r", {16}, kSShort)},
    {"rg16s",    false, {0x8F99},         {kGlRg, kGlShort, 2},    {78},     1, {37},     0,   true,  pvr3_plain("rg", {16, 16}, kSShort), 0x2E},
    {"rgba16s",  false, {0x8F9B},         {kGlRgba, kGlShort, 2},  {92},     1, {13},     110, false, pvr3_plain("rgba", {16, 16, 16, 16}, kSShort)},
    {"r16f",     false, {0x822D},         {kGlRed, kGlHalf, 2},    {76},     1, {54},     111, false, pvr3_plain("r", {16}, kFloat), 0x30},
    {"rg16f",    false, {0x822F},         {kGlRg, kGlHalf, 2},     {83},     1, {34},     112, false, pvr3_plain("rg", {16, 16}, kFloat), 0x31},
    {"rgba16f",  false, {0x881A},         {kGlRgba, kGlHalf, 2},   {97},     1, {10},     113, false, pvr3_plain("rgba", {16, 16, 16, 16}, kFloat), 0x32},
    {"rgb9e5",   false, {0x8C3D},         {kGlRgb, 0x8C3E, 4},     {123},    1, {67},     0,   false, Pvr3Id{19, kUFloat}},
    {"r11g11b10f", false, {0x8C3A},       {kGlRgb, 0x8C3B, 4},     {122},    1, {26},     0,   false, pvr3_plain("bgr", {10, 11, 11}, kUFloat)},
    {"r32f",     false, {0x822E},         {kGlRed, kGlFloat, 4},   {100},    1, {41},     114, false, pvr3_plain("r", {32}, kFloat), 0x33},
    {"rg32f",    false, {0x8230},         {kGlRg, kGlFloat, 4},    {103},    1, {16},     115, false, pvr3_plain("rg", {32, 32}, kFloat), 0x34},
    {"rgba32f",  false, {0x8814},         {kGlRgba, kGlFloat, 4},  {109},    1, {2},      116, false, pvr3_plain("rgba", {32, 32, 32, 32}, kFloat), 0x35},
  };
  // clang-format on
  constexpr std::array kAstcFootprints = {"4x4", "5x4",  "5x5",  "6x5",  "6x6",   "8x5",   "8x6",
                                          "8x8", "10x5", "10x6", "10x8", "10x10", "12x10", "12x12"};
  for (uint32_t i = 0; i < kAstcFootprints.size(); ++i) {
    rows.push_back({.codec = fmt::format("astc-{}", kAstcFootprints[i]),
                    .gl = {0x93B0 + i, 0x93D0 + i},
                    .gl_pixels = {kGlRgba},
                    .vulkan = {157 + 2 * i, 158 + 2 * i},
                    .dfd_model = 162,
                    .pvr3 = Pvr3Id{27 + i},
                    .vulkan_hdr = 1000066000 + i});
  }
  for (FormatIds& row : rows_only_read()) rows.push_back(std::move(row));
  return rows;
}

std::deque<FormatIds>& table() {
  static std::deque<FormatIds> rows = built_in_rows();
  return rows;
}

}  // namespace

const FormatIds* find_format_ids(const std::function<bool(const FormatIds&)>& test) {
  for (const FormatIds& row : table()) {
    if (test(row) && find_codec(row.codec) != nullptr) return &row;
  }
  return nullptr;
}

const FormatIds& format_ids_of(const Codec& codec, bool opaque) {
  static const FormatIds no_ids;
  for (const bool opaque_only : {opaque, false}) {
    const FormatIds* row = find_format_ids(
        [&](const FormatIds& ids) { return ids.codec == codec.name && ids.opaque_only == opaque_only; });
    if (row != nullptr) return *row;
  }
  return no_ids;
}

void register_format_ids(FormatIds ids) { table().push_back(std::move(ids)); }

}  // namespace texbake
