// Label maps: a picture for each photo, whose indices, greys or colours stand for classes.

#include "engine/formats/readers/label_maps.h"

#include "engine/formats/label_format.h"
#include "engine/formats/mask_values.h"
#include "engine/formats/readers/label_key.h"
#include "engine/geometry/label_map.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/png_palette.h"
#include "engine/system/parallel.h"

#include <opencv2/imgproc.hpp>

#include <mutex>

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

LabelFormat::FileReader labelMapReaderFor(const ReadingContext& context, ParsedLabels& shared)
{
    const Legend legend = Legend::of(context.files.front(), context.source);
    const ValueCensus census = censusOf(context.files, legend.hasColours(), context.monitor);
    LabelKey key = LabelKey::of(census, legend, context.source.hints().ignoredValue);
    ClassList& list =
        shared.classLists.emplace_back(legend.file.empty() ? context.source.root() : legend.file);
    for (const std::string& name : key.names)
        list.classes.push_back({.name = name});
    for (const std::string& remark : key.remarks)
        shared.problems.push_back({Problem::Kind::Classes, context.source.root(), remark});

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

/// An instance mask numbers more objects than a list beside it has classes.
bool isCoveredBy(const Legend& legend, const Path& file)
try {
    const StoredMap map = StoredMap::of(file);
    if (map.isOfColours)
        return legend.hasColours();
    return std::ranges::all_of(map.count(), [&legend](const auto& counted) {
        return counted.first == 0xFF || counted.second.inner == 0 || legend.hasColours() ||
               std::ranges::count(legend.entries, counted.first, &Legend::Entry::index) > 0;
    });
} catch (const Error&) {
    return true;
}

} // namespace

bool seemToBeLabelMaps(const std::vector<MaskPicture>& masks, const ImportSource& source)
{
    constexpr std::size_t mostLooks = 20;
    if (!source.hints().ignoredValue.empty() || std::ranges::any_of(masks, isNamedLabelMap))
        return true;
    if (std::ranges::any_of(masks, &MaskPicture::isOneOfSeveral))
        return false;
    const Legend legend = Legend::of(masks.front().file, source);
    return (legend.entries.size() > 1 &&
            std::ranges::all_of(std::span(masks).first(std::min(masks.size(), mostLooks)),
                                std::bind_front(isCoveredBy, std::cref(legend)),
                                &MaskPicture::file)) ||
           meaningOfValues(masks) == MaskValues::Classes;
}

LabelFormat labelMapsFormat()
{
    return {.name = "masks",
            .title = "Label maps",
            .hasFilePerImage = true,
            .readerFor = labelMapReaderFor,
            .isCompanion = Legend::mayBeIn};
}

} // namespace headroom
