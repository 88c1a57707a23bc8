#include "engine/imaging/tiff_file.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <utility>

namespace headroom {
namespace {

constexpr Bytes largestChunk = 2 * gibibyte;

/// GDAL's tag, which only some versions of libtiff know and the others give with a count.
std::optional<double> noDataOf(TIFF* tiff)
{
    const TIFFField* field = TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ANY);
    const char* text = nullptr;
    std::uint32_t count = 0;
    if (!field || TIFFFieldDataType(field) != TIFF_ASCII)
        return std::nullopt;
    if (TIFFFieldPassCount(field) != 0)
        TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &count, &text);
    else if (TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &text) != 0)
        count = static_cast<std::uint32_t>(std::strlen(text));
    const std::string_view stated(text, count);
    return parseNumber(stated.substr(0, stated.find('\0')));
}

int imageJChannelsOf(TIFF* tiff)
{
    const char* description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    for (const std::string& line :
         lines(std::string_view(description).starts_with("ImageJ=") ? description : "")) {
        if (const double count =
                line.starts_with("channels=") ? numberOrNan(line.substr(line.find('=') + 1)) : 0;
            count > 1 && count <= mostBands)
            return static_cast<int>(count);
    }
    return 1;
}

/// A sample of a row whose samples do not fill whole bytes, such as those of 12 bits.
std::uint32_t packedSample(const std::uint8_t* row, std::size_t index, std::size_t bits)
{
    std::uint32_t value = 0;
    for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
        value = 2 * value + ((row[bit / 8] >> (7 - bit % 8)) & 1U);
    return value;
}

template <typename Stored>
Stored wholeSample(const std::uint8_t* row, std::size_t index)
{
    Stored value{};
    std::memcpy(static_cast<void*>(&value), row + index * sizeof value, sizeof value);
    return value;
}

using SampleReader = float (*)(const std::uint8_t* row, std::size_t index);

template <typename Stored>
float sampleAsFloat(const std::uint8_t* row, std::size_t index)
{
    return static_cast<float>(wholeSample<Stored>(row, index));
}

/// For the samples that fit neither 8 nor 16 unsigned bits. Null if there is none for these.
SampleReader floatReaderFor(int format, int bits)
{
    static const std::map<std::pair<int, int>, SampleReader> readers{
        {{SAMPLEFORMAT_UINT, 32}, sampleAsFloat<std::uint32_t>},
        {{SAMPLEFORMAT_UINT, 64}, sampleAsFloat<std::uint64_t>},
        {{SAMPLEFORMAT_INT, 8}, sampleAsFloat<std::int8_t>},
        {{SAMPLEFORMAT_INT, 16}, sampleAsFloat<std::int16_t>},
        {{SAMPLEFORMAT_INT, 32}, sampleAsFloat<std::int32_t>},
        {{SAMPLEFORMAT_INT, 64}, sampleAsFloat<std::int64_t>},
        {{SAMPLEFORMAT_IEEEFP, 16}, sampleAsFloat<cv::hfloat>},
        {{SAMPLEFORMAT_IEEEFP, 32}, sampleAsFloat<float>},
        {{SAMPLEFORMAT_IEEEFP, 64}, sampleAsFloat<double>}};
    const auto found = readers.find({format, bits});
    return found == readers.end() ? nullptr : found->second;
}

} // namespace

TiffFile::TiffFile(std::string_view bytes, Path file)
    : m_stream{bytes}, m_file(std::move(file)), m_tiff(nullptr, TIFFClose)
{
    open();
    // Some cameras and scanners put a thumbnail first.
    while (!isFullSizePage() && TIFFLastDirectory(m_tiff.get()) == 0) {
        if (TIFFReadDirectory(m_tiff.get()) == 0)
            fail("its pages are damaged");
    }
    readTags();
    if (m_hasPlainBands && m_samplesPerPixel == 1)
        m_channelPages = imageJChannelsOf(m_tiff.get());
}

void TiffFile::open()
{
    const auto read = [](thandle_t handle, void* into, tmsize_t length) -> tmsize_t {
        auto& [bytes, position, error] = *static_cast<Stream*>(handle);
        const std::size_t copied =
            position < bytes.size()
                ? bytes.copy(static_cast<char*>(into), static_cast<std::size_t>(length), position)
                : 0;
        position += copied;
        return static_cast<tmsize_t>(copied);
    };
    const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
        auto& [bytes, position, error] = *static_cast<Stream*>(handle);
        position =
            offset + (from == SEEK_CUR ? position : 0) + (from == SEEK_END ? bytes.size() : 0);
        return position;
    };
    const auto size = [](thandle_t handle) -> toff_t {
        return static_cast<Stream*>(handle)->bytes.size();
    };
    const auto noteError = [](TIFF*, void* stream, const char*, const char* format,
                              va_list arguments) {
        std::array<char, 200> text{};
        std::vsnprintf(text.data(), text.size(), format, arguments);
        if (std::string& error = static_cast<Stream*>(stream)->firstError; error.empty())
            error = text.data();
        return 1;
    };

    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), largestChunk - 1);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), noteError, &m_stream);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    m_tiff.reset(TIFFClientOpenExt(
        "file", "rm", &m_stream, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
        [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
    if (!m_tiff)
        fail("its header is damaged");
}

void TiffFile::readTags()
{
    TIFF* tiff = m_tiff.get();
    const auto side = [tiff](ttag_t tag) {
        std::uint32_t pixels = 0;
        TIFFGetField(tiff, tag, &pixels);
        return static_cast<int>(std::min<std::uint32_t>(pixels, std::numeric_limits<int>::max()));
    };
    m_size = {side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH)};
    std::uint16_t layout = PLANARCONFIG_CONTIG;
    TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &m_samplesPerPixel);
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &m_bits);
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &m_sampleFormat);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &m_photometric);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &m_orientation);
    TIFFGetField(tiff, TIFFTAG_PLANARCONFIG, &layout);
    m_sampleFormat = m_sampleFormat == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : m_sampleFormat;
    m_isPlanar = layout == PLANARCONFIG_SEPARATE && m_samplesPerPixel > 1;
    m_hasPlainBands = m_photometric <= PHOTOMETRIC_RGB && m_bits >= 8;
    m_noData = noDataOf(tiff);

    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    for (int extra = extras - 1; extra >= 0; --extra) {
        if (const int band = m_samplesPerPixel - extras + extra;
            kinds[extra] != EXTRASAMPLE_UNSPECIFIED && band > 0) {
            m_alpha = band;
            m_isPremultiplied = kinds[extra] == EXTRASAMPLE_ASSOCALPHA;
        }
    }
    if (m_samplesPerPixel > mostBands)
        fail(std::format("it has {} bands, over the limit of {}", m_samplesPerPixel, mostBands));
}

void TiffFile::fail(const std::string& otherwise) const
{
    throw badInput(std::format("cannot read this TIFF ({})",
                               m_stream.firstError.empty() ? otherwise : m_stream.firstError),
                   m_file);
}

bool TiffFile::isFullSizePage() const
{
    std::uint32_t type = 0;
    TIFFGetField(m_tiff.get(), TIFFTAG_SUBFILETYPE, &type);
    return (type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
}

int TiffFile::countPages()
{
    int pages = 0;
    for (bool isThere = TIFFSetDirectory(m_tiff.get(), 0) != 0; isThere;
         isThere = TIFFReadDirectory(m_tiff.get()) != 0)
        pages += isFullSizePage() ? 1 : 0;
    return std::max(pages / m_channelPages, 1);
}

/// That of a tile or a strip.
Size TiffFile::chunkSize() const
{
    std::uint32_t width = static_cast<std::uint32_t>(m_size.width);
    std::uint32_t height = static_cast<std::uint32_t>(m_size.height);
    TIFFGetField(m_tiff.get(), TIFFTAG_TILEWIDTH, &width);
    TIFFGetField(m_tiff.get(),
                 TIFFIsTiled(m_tiff.get()) != 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 &height);
    constexpr std::uint32_t most = 1U << 30U;
    return {static_cast<int>(std::clamp(width, 1U, most)),
            static_cast<int>(std::clamp(height, 1U, most))};
}

int TiffFile::depth() const
{
    if (m_sampleFormat != SAMPLEFORMAT_UINT || m_bits > 16)
        return CV_32F;
    return m_bits > 8 ? CV_16U : CV_8U;
}

ImageHeader TiffFile::header() const
{
    const auto chunkBytes =
        static_cast<double>(TIFFIsTiled(m_tiff.get()) != 0 ? TIFFTileSize64(m_tiff.get())
                                                           : TIFFStripSize64(m_tiff.get()));
    const double samples =
        m_hasPlainBands ? (bandCount() > 1 ? 4 : 1) * (m_alpha ? 2 : 1) * CV_ELEM_SIZE1(depth())
                        : 8;
    // A chunk is held as it is stored, and as it is decoded.
    return {.stored = m_size,
            .orientation = std::clamp<int>(m_orientation, 1, 8),
            .scratchPerPixel =
                samples + 2 * chunkBytes / std::max(static_cast<double>(m_size.pixels()), 1.0)};
}

bool TiffFile::isOrdinary() const
{
    return depth() == CV_8U && !m_isPlanar && m_channelPages == 1 &&
           ((m_photometric == PHOTOMETRIC_RGB && m_samplesPerPixel == 3) ||
            (m_photometric == PHOTOMETRIC_MINISBLACK && m_samplesPerPixel == 1));
}

void TiffFile::copyBand(const std::uint8_t* chunk, int sample, cv::Mat target, int channel) const
{
    const std::size_t stride = m_isPlanar ? 1 : m_samplesPerPixel;
    const std::size_t rowBytes =
        (static_cast<std::size_t>(chunkSize().width) * stride * m_bits + 7) / 8;
    const auto copy = [&]<typename Value>(Value /*type*/, const auto& sampleOf) {
        for (int y = 0; y < target.rows; ++y, chunk += rowBytes) {
            Value* value = target.ptr<Value>(y) + channel;
            for (std::size_t x = 0; std::cmp_less(x, target.cols); ++x, value += target.channels())
                *value = static_cast<Value>(
                    sampleOf(chunk, x * stride + static_cast<std::size_t>(sample)));
        }
    };
    if (depth() == CV_32F)
        copy(float{}, floatReaderFor(m_sampleFormat, m_bits));
    else if (m_bits == 8)
        copy(std::uint8_t{}, [](const std::uint8_t* row, std::size_t index) { return row[index]; });
    else if (m_bits == 16)
        copy(std::uint16_t{}, wholeSample<std::uint16_t>);
    else
        copy(std::uint16_t{}, [this](const std::uint8_t* row, std::size_t index) {
            return packedSample(row, index, m_bits);
        });
}

cv::Mat TiffFile::readBands(const std::vector<int>& bands)
{
    TIFF* tiff = m_tiff.get();
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const tmsize_t chunkBytes = isTiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    if (depth() == CV_32F && !floatReaderFor(m_sampleFormat, m_bits))
        fail(std::format("its samples are complex numbers, or have {} bits", m_bits));
    if (chunkBytes <= 0 || chunkBytes > largestChunk)
        fail("its strips or tiles are over the limit of " + formatBytes(largestChunk));

    cv::Mat values = cv::Mat::zeros(m_size.height, m_size.width,
                                    CV_MAKETYPE(depth(), static_cast<int>(bands.size())));
    const auto chunk = std::make_unique_for_overwrite<std::uint8_t[]>(
        static_cast<std::size_t>(chunkBytes)); // NOLINT(*-avoid-c-arrays)
    const auto load = [&](std::uint32_t x, std::uint32_t y, std::uint16_t plane) {
        if ((isTiled ? TIFFReadTile(tiff, chunk.get(), x, y, 0, plane)
                     : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), chunk.get(),
                                            chunkBytes)) < 0)
            fail("its pixels are damaged");
    };
    const Size step = chunkSize();
    for (int y = 0; y < m_size.height; y += step.height) {
        for (int x = 0; x < m_size.width; x += step.width) {
            const cv::Mat target =
                values(cv::Rect(x, y, step.width, step.height) & cv::Rect({}, values.size()));
            bool isLoaded = false;
            for (int channel = 0; channel < target.channels(); ++channel) {
                const int band = bands[static_cast<std::size_t>(channel)];
                if (band < 0)
                    continue;
                if (m_isPlanar || !std::exchange(isLoaded, true))
                    load(static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y),
                         static_cast<std::uint16_t>(m_isPlanar ? band : 0));
                copyBand(chunk.get(), m_isPlanar ? 0 : band, target, channel);
            }
        }
    }
    return values;
}

cv::Mat TiffFile::readChannels(const std::vector<int>& bands)
{
    if (m_channelPages == 1)
        return readBands(bands);
    const auto layoutOfPage = [this] {
        return std::tuple(m_size, m_bits, m_sampleFormat, m_samplesPerPixel);
    };
    const auto first = layoutOfPage();
    cv::Mat values = cv::Mat::zeros(m_size.height, m_size.width,
                                    CV_MAKETYPE(depth(), static_cast<int>(bands.size())));
    for (int channel = 0; const int band : bands) {
        if (TIFFSetDirectory(m_tiff.get(), static_cast<tdir_t>(std::max(band, 0))) == 0)
            fail("the page of one of its channels is missing");
        readTags();
        if (layoutOfPage() != first)
            fail("its channels differ in their size or depth");
        cv::insertChannel(readBands({band < 0 ? -1 : 0}), values, channel++);
    }
    return values;
}

/// libtiff converts palettes, CMYK, YCbCr, Lab and black-and-white scans itself.
Samples TiffFile::readThroughRgba()
{
    cv::Mat rgba(m_size.height, m_size.width, CV_8UC4);
    // Asking for the file's own orientation leaves the rows as they are stored.
    if (TIFFReadRGBAImageOriented(m_tiff.get(), static_cast<std::uint32_t>(m_size.width),
                                  static_cast<std::uint32_t>(m_size.height),
                                  rgba.ptr<std::uint32_t>(), m_orientation, 1) == 0)
        fail("its colour space is not supported");
    cv::cvtColor(rgba, rgba, cv::COLOR_RGBA2BGRA);
    return {.values = rgba, .isPremultiplied = true};
}

Samples TiffFile::read(const PixelMapping& mapping)
{
    if (!m_hasPlainBands)
        return readThroughRgba();
    std::vector<int> bands(static_cast<std::size_t>(bandCount()));
    std::iota(bands.begin(), bands.end(), 0);
    std::erase(bands, m_alpha);
    const bool isChosen = mapping.choosesFrom(bandCount());
    if (isChosen)
        bands = {(*mapping.bands)[0] - 1, (*mapping.bands)[1] - 1, (*mapping.bands)[2] - 1};
    if (bands.size() > 1)
        bands = {bands.size() > 2 ? bands[2] : -1, bands[1], bands[0]};
    const bool lacksBlue = bands.front() < 0;
    if (m_alpha && !isChosen)
        bands.push_back(*m_alpha);
    Samples samples{.values = readChannels(bands),
                    .isPremultiplied = m_isPremultiplied,
                    .whiteIsZero = m_photometric == PHOTOMETRIC_MINISWHITE,
                    .lacksBlue = lacksBlue,
                    .noData = m_noData};
    // GDAL and tifffile tag any fourth band as alpha unless they are told otherwise.
    samples.hadFalseAlpha = samples.values.channels() == 4 && samples.isVeiled();
    if (const cv::Mat withAlpha = samples.values; samples.hadFalseAlpha)
        cv::cvtColor(withAlpha, samples.values, cv::COLOR_BGRA2BGR);
    return samples;
}

std::vector<ValueRange> TiffFile::bandRanges()
{
    // A few at a time, since a hyperspectral image has hundreds.
    const auto atOnce =
        static_cast<int>(std::clamp<Bytes>(256 * mebibyte / (4 * m_size.pixels()), 4, 64));
    std::vector<ValueRange> ranges;
    for (int first = 0; first < bandCount() && depth() != CV_8U; first += atOnce) {
        std::vector<int> bands(static_cast<std::size_t>(std::min(atOnce, bandCount() - first)));
        std::iota(bands.begin(), bands.end(), first);
        const cv::Mat values = readChannels(bands);
        for (int channel = 0; channel < values.channels(); ++channel)
            ranges.push_back(rangeOfChannel(values, channel, m_noData));
    }
    return ranges;
}

ImageHeader tiffHeader(std::string_view bytes)
try {
    return TiffFile(bytes, {}).header();
} catch (const Error&) {
    return {};
}

} // namespace headroom
