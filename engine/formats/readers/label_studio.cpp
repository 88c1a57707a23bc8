#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/imaging/image_file.h"

#include <QRegularExpression>
#include <QUrl>

namespace headroom {

namespace {

/// A task names its image by an address, and an upload has eight digits before its own name.
std::vector<std::string> namesIn(const Json& data)
{
    std::string address = textOf(member(data, "image"));
    for (const Json& value : data) {
        if (address.empty() && value.is_string() &&
            hasImageExtension(pathFromUtf8(textOf(value).substr(0, textOf(value).find("?X-")))))
            address = textOf(value);
    }
    if (const std::size_t local = address.find("?d="); local != std::string::npos)
        address.erase(0, local + 3);
    const QString path =
        QUrl::fromPercentEncoding(QByteArray::fromStdString(address.substr(0, address.find('?'))));
    static const QRegularExpression prefix("(?<=/)[0-9a-f]{8}-(?=[^/]*$)");
    return {path.toStdString(), QString(path).remove(prefix).toStdString(), address};
}

std::string labelOf(const Json& value)
{
    for (const char* key : {"rectanglelabels", "polygonlabels", "ellipselabels", "keypointlabels",
                            "brushlabels", "labels"}) {
        if (const Json& labels = member(value, key); labels.is_array() && !labels.empty())
            return textOf(labels.front());
    }
    return {};
}

/// In shares of the image's sides. A rotation is in pixels, which `size` gives the shape of.
DrawnShape shapeOf(const Json& value, Point size)
{
    DrawnShape shape{.kind = DrawnShape::Kind::Rectangle,
                     .toolsName = "point or brush stroke",
                     .label = labelOf(value)};
    const auto share = [&value](const char* key) { return numberOf(member(value, key)) / 100; };
    const Point pivot{share("x") * size.x, share("y") * size.y};
    const double degrees = value.contains("rotation") ? numberOf(value["rotation"]) : 0;
    if (value.contains("points")) {
        shape.kind = DrawnShape::Kind::Outline;
        shape.points = pointsOf(value["points"]);
        size = {100, 100};
    } else if (value.contains("radiusX")) {
        shape.points = cornersAroundEllipse(
            pivot, {share("radiusX") * size.x, share("radiusY") * size.y}, degrees);
    } else if (value.contains("height")) {
        shape.kind = degrees == 0 ? DrawnShape::Kind::Rectangle : DrawnShape::Kind::Outline;
        shape.points = turnedCorners(
            {pivot.x, pivot.y, share("width") * size.x, share("height") * size.y}, degrees, pivot);
    }
    std::ranges::transform(shape.points, shape.points.begin(), Transform{{1 / size.x, 1 / size.y}});
    return shape;
}

/// The full export has a region's numbers in "value", and the minimal one in the region itself.
void readRegions(const Json& regions, ParsedImage& image, ParsedLabels& labels)
{
    // Where labels and rectangles are two tools, two regions share an id.
    std::map<std::string, std::size_t> places;
    std::vector<DrawnShape> shapes;
    for (const Json& region : regions) {
        const Json& value = region.contains("value") ? region["value"] : region;
        if (!value.contains("x") && !value.contains("points") && !value.contains("rle"))
            continue;
        const Point size{numberOf(member(region, "original_width")),
                         numberOf(member(region, "original_height"))};
        image.size = statedSize(size.x, size.y);
        try {
            DrawnShape shape = shapeOf(value, size.x > 0 && size.y > 0 ? size : Point{1, 1});
            const std::string id = textOf(member(region, "id"));
            if (const auto [place, isNew] = places.emplace(id, shapes.size()); isNew || id.empty())
                shapes.push_back(std::move(shape));
            else if (!shape.label.empty())
                shapes[place->second].label = shape.label;
        } catch (const Json::exception& exception) {
            labels.leaveOut(image, std::format("a damaged region ({})", describe(exception)));
        }
    }
    addShapes(shapes, image, labels);
}

/// Those of the ground truth, or else of the latest annotation. Null if there is none.
Json regionsOf(const Json& task, const ParsedImage& image, ParsedLabels& labels)
{
    if (!task.contains("data")) {
        Json regions;
        for (const Json& value : task) {
            for (std::size_t index = 0; value.is_array() && index < value.size(); ++index)
                regions.push_back(value[index]);
        }
        return regions;
    }
    std::vector<const Json*> annotations;
    for (const Json& annotation :
         member(task, task.contains("completions") ? "completions" : "annotations")) {
        if (!flagOf(annotation, "was_cancelled") && member(annotation, "result").is_array())
            annotations.push_back(&annotation);
    }
    std::ranges::stable_sort(annotations, {}, [](const Json* annotation) {
        return std::pair(flagOf(*annotation, "ground_truth"),
                         textOf(member(*annotation, "updated_at")));
    });
    if (annotations.size() > 1)
        labels.problems.push_back(
            {image.labelFile,
             std::format("'{}' was annotated {} times, and the {} is used", image.names.front(),
                         annotations.size(),
                         flagOf(*annotations.back(), "ground_truth") ? "ground truth" : "latest")});
    return annotations.empty() ? Json() : annotations.back()->at("result");
}

void readLabelStudio(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    Json tasks = readJson(file, source.hints().encoding);
    if (tasks.contains("result") && tasks.contains("task")) // As a storage receives one annotation.
        tasks = {{"data", member(tasks["task"], "data")}, {"annotations", Json::array({tasks})}};
    if (tasks.is_object())
        tasks = Json::array({std::move(tasks)});
    for (const Json& task : tasks) {
        ParsedImage image{.labelFile = file,
                          .names = namesIn(task.contains("data") ? task["data"] : task),
                          .split = source.splitByName(file),
                          .normalised = true};
        if (const Json regions = regionsOf(task, image, labels); !regions.is_null()) {
            readRegions(regions, image, labels);
            labels.images.push_back(std::move(image));
        }
    }
}

bool looksLikeLabelStudio(const Path& /*file*/, std::string_view start)
{
    return mentions(start, "original_width") || mentions(start, "rectanglelabels") ||
           mentions(start, "polygonlabels") || mentions(start, "completed_by");
}

} // namespace

LabelFormat labelStudioFormat()
{
    return {.name = "labelstudio",
            .title = "Label Studio",
            .extension = ".json",
            .hasFilePerImage = false,
            .recognises = looksLikeLabelStudio,
            .readerFor = perFileReader<readLabelStudio>,
            .isDistinctive = true};
}

} // namespace headroom
