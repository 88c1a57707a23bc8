#pragma once

#include "engine/core/path.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/to_rgb.h"

#include <memory>

struct tiff;

namespace headroom {

/// The first full-size page of a TIFF or BigTIFF, read as its tags describe it.
class TiffFile {
public:
    /// `bytes` must outlive it. Throws, against `file`, if they are no TIFF.
    TiffFile(std::string_view bytes, Path file);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    ImageHeader header() const;
    /// Those that can be chosen from, alpha among them. 0 for colours that come from a palette or
    /// from another colour space.
    int bandCount() const { return m_hasPlainBands ? m_samplesPerPixel * m_channelPages : 0; }
    /// Whether one of them is tagged as transparency.
    bool hasAlpha() const { return m_alpha.has_value(); }
    /// Whether any decoder would make the same of its page: 8-bit grey or RGB and nothing else.
    bool isOrdinary() const;

    /// As it is stored, before any turn. Chosen bands leave no band to be taken for alpha.
    Samples read(const PixelMapping& mapping);
    /// That of each band. Empty for 8 bits.
    std::vector<ValueRange> bandRanges();
    /// Without thumbnails, overviews and masks. Nothing can be read after this.
    int countPages();

private:
    struct Stream {
        std::string_view bytes;
        std::uint64_t position = 0;
        std::string firstError;
    };

    void open();
    void readTags();
    bool isFullSizePage() const;
    Size chunkSize() const;
    int depth() const;
    /// A channel for each of `bands`, which count from 0. One that is negative stays at zero.
    cv::Mat readBands(const std::vector<int>& bands);
    /// The same where the bands may be pages.
    cv::Mat readChannels(const std::vector<int>& bands);
    void copyBand(const std::uint8_t* chunk, int sample, cv::Mat target, int channel) const;
    Samples readThroughRgba();
    [[noreturn]] void fail(const std::string& otherwise) const;

    Stream m_stream;
    Path m_file;
    std::unique_ptr<tiff, void (*)(tiff*)> m_tiff;
    Size m_size;
    std::uint16_t m_samplesPerPixel = 1;
    std::uint16_t m_bits = 1;
    std::uint16_t m_sampleFormat = 1;
    std::uint16_t m_photometric = 1;
    std::uint16_t m_orientation = 1;
    int m_channelPages = 1; ///< ImageJ keeps each band of a picture on a page of its own.
    bool m_isPlanar = false;
    bool m_hasPlainBands = false;
    std::optional<int> m_alpha;
    bool m_isPremultiplied = false;
    std::optional<double> m_noData;
};

/// Takes any bytes.
ImageHeader tiffHeader(std::string_view bytes);

} // namespace headroom
