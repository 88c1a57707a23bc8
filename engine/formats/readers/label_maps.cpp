// Label maps: a picture for each photo, whose indices, greys or colours stand for classes.

#include "engine/formats/readers/label_maps.h"

#include "engine/dataset/label_painter.h"
#include "engine/formats/label_format.h"
#include "engine/formats/mask_values.h"
#include "engine/formats/readers/label_key.h"
#include "engine/geometry/label_map.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/png_palette.h"
#include "engine/system/parallel.h"
#include "engine/text/text.h"

#include <opencv2/imgproc.hpp>

#include <mutex>
#include <set>

namespace headroom {
namespace {

/// A label map's values, as its file has them.
struct StoredMap {
    cv::Mat_<int> values;
    std::vector<int> palette; ///< Empty unless the values are indices into it.
    bool isOfColours = false;

    static StoredMap of(const Path& file)
    {
        std::string bytes = readImageBytes(file);
        if (std::optional<PalettePng> png = PalettePng::of(bytes)) {
            cv::Mat indices;
            cv::extractChannel(decodeSamples(std::move(png->withGreyPalette), file).values, indices,
                               0);
            return {indices, std::move(png->colours)};
        }
        const Samples samples = decodeSamples(std::move(bytes), file);
        return {numbersIn(samples), {}, hasColour(samples)};
    }

    int colourOf(int value) const
    {
        if (palette.empty())
            return isOfColours ? value : value % 0x100 * 0x010101;
        return value < std::ssize(palette) ? palette[static_cast<std::size_t>(value)] : 0;
    }

    std::map<int, ValueCensus::Count> count() const
    {
        const cv::Mat_<float> exact = values;
        cv::Mat_<float> spread;
        cv::morphologyEx(exact, spread, cv::MORPH_GRADIENT, {});
        std::map<int, ValueCensus::Count> counts;
        auto latest = counts.end();
        for (int y = 0; y < values.rows; ++y) {
            for (int x = 0; x < values.cols; ++x) {
                if (latest == counts.end() || latest->first != values(y, x))
                    latest = counts.try_emplace(values(y, x)).first;
                ++latest->second.pixels;
                latest->second.inner += spread(y, x) == 0 ? 1 : 0;
            }
        }
        return counts;
    }
};

/// Goes by the colours if any picture has only those, or if the palettes disagree, as they do after
/// an optimiser has been at them.
ValueCensus censusOf(const std::vector<Path>& files, bool legendHasColours, const Monitor& monitor)
{
    ValueCensus numbers;
    ValueCensus colours{.isOfColours = true};
    std::map<int, int> sharedPalette;
    bool byColour = false;
    std::mutex mutex;
    forEachInParallel(files.size(), "Looking at label maps", monitor, [&](std::size_t index) {
        try {
            const StoredMap map = StoredMap::of(files[index]);
            const std::map<int, ValueCensus::Count> counts = map.count();
            const std::scoped_lock lock(mutex);
            byColour = byColour || map.isOfColours || (legendHasColours && !map.palette.empty());
            for (const auto& [value, count] : counts) {
                const int colour = map.colourOf(value);
                byColour =
                    byColour || (!map.palette.empty() &&
                                 sharedPalette.emplace(value, colour).first->second != colour);
                for (ValueCensus::Count* sum : {&numbers.counts[value], &colours.counts[colour]})
                    *sum = {sum->pixels + count.pixels, sum->inner + count.inner};
            }
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput) // That is reported when the file is read.
                throw;
        }
    });
    numbers.isLossy = colours.isLossy = std::ranges::any_of(files, isJpegName);
    return byColour ? colours : numbers;
}

LabelMap labelMapIn(const Path& file, const LabelKey& key, bool byColour)
{
    const StoredMap stored = StoredMap::of(file);
    LabelMap map(sizeOf(stored.values));
    std::optional<int> latest;
    int label = LabelMap::ignored;
    for (int y = 0; y < stored.values.rows; ++y) {
        for (int x = 0; x < stored.values.cols; ++x) {
            if (const int value = stored.values(y, x); std::exchange(latest, value) != value) {
                const auto known = key.labels.find(byColour ? stored.colourOf(value) : value);
                label = known == key.labels.end() ? LabelMap::ignored : known->second;
            }
            map.set(x, y, label);
        }
    }
    return map;
}

void requireOneMapForEachPhoto(const std::vector<MaskPicture>& masks)
{
    std::map<std::string, std::string> classOfPhoto;
    for (const MaskPicture& mask : picturesOfClasses(masks)) {
        if (!mask.className.empty() &&
            classOfPhoto.emplace(mask.photo, mask.className).first->second != mask.className)
            throw badInput(
                std::format("'{}' has a picture for each class, rather than one label map",
                            mask.photo),
                mask.file,
                "import them as instance masks (--format instances), from which the task semantic "
                "learns too");
    }
}

LabelFormat::FileReader labelMapReaderFor(const ReadingContext& context, ParsedLabels& shared)
{
    requireOneMapForEachPhoto(context.finder.masks());
    const Legend legend = Legend::of(context.files.front(), context.source);
    const ValueCensus census = censusOf(context.files, legend.hasColours(), context.monitor);
    LabelKey key = LabelKey::of(census, legend, context.source.hints().ignoredValue);
    ClassList& list =
        shared.classLists.emplace_back(legend.file.empty() ? context.source.root() : legend.file);
    for (const std::string& name : key.names)
        list.classes.push_back({.name = name});
    for (const std::string& remark : key.remarks)
        shared.problems.push_back({Problem::Kind::Classes, context.source.root(), remark});

    if (!context.isChosen && legend.entries.empty() &&
        std::ranges::none_of(context.finder.masks(), isNamedLabelMap))
        shared.problems.push_back(
            {Problem::Kind::Interpretation, context.source.root(),
             "the values of these masks were taken for classes; if each is one object, import them "
             "as instance masks (--format instances)"});

    std::unordered_map<Path, std::string> photos;
    for (const MaskPicture& mask : context.finder.masks())
        photos[mask.file] = mask.photo;
    return [&context, key = std::move(key), photos = std::move(photos),
            byColour = census.isOfColours](const Path& file, ParsedLabels& labels) {
        const LabelMap map = labelMapIn(file, key, byColour);
        ParsedImage& image =
            labels.images.emplace_back(ParsedImage{.labelFile = file,
                                                   .names = {photos.at(file)},
                                                   .size = map.size(),
                                                   .split = context.source.splitByFolder(file),
                                                   .units = ParsedImage::Units::OfDeclaredSize});
        for (auto& [label, pixels] : map.regions())
            image.objects.push_back({key.names.at(static_cast<std::size_t>(label)),
                                     {.shape = Shape::stuff(std::move(pixels))}});
        if (image.objects.empty())
            image.leaveOut("a label map whose pixels are all ignored");
    };
}

/// Without void and strays. Empty if the file cannot be read or has colours.
std::set<int> indicesIn(const Path& file)
try {
    const StoredMap map = StoredMap::of(file);
    std::set<int> indices;
    for (const auto& [value, count] : map.count()) {
        if (!map.isOfColours && value != 0xFF && count.inner > 0)
            indices.insert(value);
    }
    return indices;
} catch (const Error&) {
    return {};
}

/// Apart from its edges. So is a file that cannot be read.
bool isBlackAndWhite(const Path& file)
try {
    cv::Mat grey;
    cv::cvtColor(readImage(file), grey, cv::COLOR_RGB2GRAY);
    return cv::countNonZero((grey > 24) & (grey < 231)) < 0.03 * static_cast<double>(grey.total());
} catch (const Error&) {
    return true;
}

/// Instance masks may have a list of classes too. Their values count from 0 without a gap, up to a
/// number that varies and may be beyond the list.
bool followsList(std::span<const MaskPicture> masks, const Legend& legend)
{
    std::set<int> highest;
    bool hasGap = false;
    for (const MaskPicture& mask : masks) {
        if (const std::set<int> indices = indicesIn(mask.file); !indices.empty()) {
            highest.insert(*indices.rbegin());
            hasGap = hasGap || *indices.rbegin() >= std::ssize(indices);
        }
    }
    return legend.entries.size() > 1 && !highest.empty() &&
           *highest.rbegin() < std::ssize(legend.entries) &&
           (hasGap || highest.size() == 1 || caseFolded(legend.entries[0].name) == backgroundName);
}

} // namespace

bool seemToBeLabelMaps(const std::vector<MaskPicture>& masks, const ImportSource& source)
{
    constexpr std::size_t mostLooks = 20;
    if (!source.hints().ignoredValue.empty() || std::ranges::any_of(masks, isNamedLabelMap))
        return true;
    if (std::ranges::any_of(masks, &MaskPicture::isOneOfSeveral))
        return false;
    if (isJpegName(masks.front().file) && !isBlackAndWhite(masks.front().file))
        return true;
    const Legend legend = Legend::of(masks.front().file, source);
    return !legend.isPlainList() ||
           followsList(std::span(masks).first(std::min(masks.size(), mostLooks)), legend) ||
           meaningOfValues(masks) == MaskValues::Classes;
}

LabelFormat labelMapsFormat()
{
    return {.name = "masks",
            .title = "Label maps",
            .hasFilePerImage = true,
            .readerFor = labelMapReaderFor};
}

} // namespace headroom
