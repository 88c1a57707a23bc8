// The VGG Image Annotator's projects and exports, of versions 1 to 3.

#include "engine/formats/csv_table.h"
#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

#include <numbers>
#include <ranges>
#include <set>

namespace headroom {
namespace {

/// Each image's name and its regions, as version 2 writes those.
using ViaImages = std::map<std::string, Json>;

ViaImages viaImagesInTable(const std::string& text, const Path& file)
{
    const std::size_t heading = caseFolded(text.substr(0, 65'536)).find("region_shape_attributes");
    const std::size_t before =
        heading == 0 ? std::string::npos : text.find_last_of(",;\t|", heading);
    CsvReader reader(text, before == std::string::npos ? ',' : text[before]);
    ViaImages images;
    std::vector<std::string> header;
    while (const std::optional<CsvRow> row = reader.next()) {
        const auto cell = [&](const char* title) {
            const auto index = static_cast<std::size_t>(
                std::ranges::find_if(
                    header,
                    [title](const std::string& one) { return caseFolded(one).ends_with(title); }) -
                header.begin());
            return index < std::min(header.size(), row->cells.size()) ? row->cells[index]
                                                                      : std::string();
        };
        if (std::ranges::count(row->cells, "region_shape_attributes", caseFolded) > 0) {
            header = row->cells;
        } else if (!cell("filename").empty()) {
            Json& regions = images[cell("filename")];
            const auto jsonIn = [&](const char* title) {
                try {
                    return cell(title).empty() ? Json() : parseJson(cell(title), file);
                } catch (const Error&) {
                    return Json{{"name", std::format("damaged on line {}", row->line)}};
                }
            };
            if (const Json shape = jsonIn("region_shape_attributes"); !shape.empty())
                regions.push_back({{"shape_attributes", shape},
                                   {"region_attributes", jsonIn("region_attributes")}});
        }
    }
    return images;
}

/// Version 3 has a shape as its kind's number followed by its coordinates.
Json viaShapeOfNumbers(const Json& xy)
{
    const double kind = numberOf(xy.at(0));
    const auto at = [&xy](std::size_t index) { return index < xy.size() ? xy[index] : Json(); };
    if (kind == 2)
        return {{"name", "rect"}, {"x", at(1)}, {"y", at(2)}, {"width", at(3)}, {"height", at(4)}};
    if (kind == 3 || kind == 4)
        return {{"name", "ellipse"},
                {"cx", at(1)},
                {"cy", at(2)},
                {"rx", at(3)},
                {"ry", at(kind == 3 ? 3 : 4)}};
    Json shape{{"name", kind == 7 ? "polygon" : "point or line"}};
    for (std::size_t index = 1; index < xy.size(); ++index)
        shape[index % 2 == 1 ? "all_points_x" : "all_points_y"].push_back(xy[index]);
    return shape;
}

ViaImages viaImagesInProject3(const Json& project)
{
    ViaImages images;
    for (const Json& entry : project.at("metadata")) {
        if (member(entry, "xy").empty())
            continue;
        const Json& fileId = project.at("view").at(textOf(entry.at("vid"))).at("fid_list").at(0);
        Json attributes;
        for (const auto& [id, value] : member(entry, "av").items()) {
            const Json& declared = member(member(project, "attribute"), id);
            const Json& option = member(member(declared, "options"), textOf(value));
            attributes[textOf(member(declared, "aname"))] = option.is_null() ? value : option;
        }
        images[textOf(project.at("file").at(textOf(fileId)).at("fname"))].push_back(
            {{"shape_attributes", viaShapeOfNumbers(entry["xy"])},
             {"region_attributes", attributes}});
    }
    return images;
}

/// An option that is known by a mere number goes by its description.
Json withOptionsNamed(Json region, const Json& declared)
{
    if (!member(region, "region_attributes").is_object())
        return region;
    for (const auto& [name, value] : region["region_attributes"].items()) {
        const Json& description = member(member(member(declared, name), "options"), textOf(value));
        if (!std::isnan(numberOf(value)) && !textOf(description).empty())
            value = description;
    }
    return region;
}

ViaImages viaImagesIn(const Json& document)
{
    if (document.contains("metadata") && document.contains("view"))
        return viaImagesInProject3(document);
    ViaImages images;
    for (const Json& image :
         document.contains("_via_img_metadata") ? document["_via_img_metadata"] : document) {
        Json& regions = images[textOf(image.at("filename"))];
        // Version 1 has an object with the keys "0", "1" and so on.
        for (const Json& region : member(image, "regions"))
            regions.push_back(
                withOptionsNamed(region, member(member(document, "_via_attributes"), "region")));
    }
    return images;
}

/// A group of checkboxes is an object with the ticked ones as true.
Json plainAttributesOf(const Json& region)
{
    Json plain = Json::object();
    for (const auto& [name, value] : member(region, "region_attributes").items()) {
        std::vector<std::string> ticked;
        for (const auto& [option, isTicked] : value.items()) {
            if (value.is_object() && isTicked == true)
                ticked.push_back(option);
        }
        if (const Json own = value.is_object() ? Json(join(ticked, ", ")) : value;
            !trimmed(textOf(own)).empty())
            plain[name] = own;
    }
    return plain;
}

/// VIA has attributes but no classes. Empty if there is no attribute either.
std::string classAttributeOf(const ViaImages& images, const Path& file,
                             std::vector<Problem>& problems)
{

    std::map<std::string, std::multiset<std::string>> values;
    for (const Json& regions : images | std::views::values) {
        for (const Json& region : regions) {
            const Json attributes = plainAttributesOf(region);
            for (const auto& [name, value] : attributes.items())
                values[name].insert(textOf(value));
        }
    }
    const auto rank = [](const auto& attribute) {
        const auto& [name, all] = attribute;
        const std::set<std::string> distinct(all.begin(), all.end());
        return std::tuple(std::ranges::all_of(distinct, isYesOrNo), rankAsClassAttribute(name),
                          -std::ssize(all), distinct.size() == 1, distinct.size());
    };
    const std::string chosen =
        values.empty() ? "" : std::ranges::min_element(values, {}, rank)->first;
    if (values.size() != 1)
        problems.push_back({Problem::Kind::Classes, file,
                            chosen.empty()
                                ? "the regions have no attributes, so all are of the class 'object'"
                                : std::format("the attribute '{}' is taken for the class, and the "
                                              "regions keep their others as attributes",
                                              chosen)});
    return chosen;
}

DrawnShape viaShapeOf(const Json& json)
{
    DrawnShape drawn{.toolsName = textOf(json.at("name"))};
    Shape& shape = drawn.object.annotation.shape;
    const auto number = [&json](const char* key) { return numberOf(member(json, key)); };
    Polygon points;
    for (std::size_t index = 0; index < member(json, "all_points_x").size(); ++index)
        points.push_back({numberOf(json["all_points_x"].at(index)),
                          numberOf(json.at("all_points_y").at(index))});

    if (drawn.toolsName == "rect") {
        shape = boxInOrder({number("x"), number("y"), number("width"), number("height")}, "xywh");
    } else if (drawn.toolsName == "circle" || drawn.toolsName == "ellipse") {
        shape =
            ellipseShape(pointOf(json, "cx", "cy"),
                         json.contains("r") ? pointOf(json, "r", "r") : pointOf(json, "rx", "ry"),
                         json.contains("theta") ? number("theta") * 180 / std::numbers::pi : 0);
    } else {
        shape = outlineShape(json.contains("cx") ? Polygon{pointOf(json, "cx", "cy")} : points);
        // A polyline that ends where it began was meant as a polygon.
        drawn.hasArea = drawn.toolsName == "polygon" ||
                        (points.size() > 3 &&
                         std::hypot(points.front().x - points.back().x,
                                    points.front().y - points.back().y) < 0.1 * shape.box.width);
    }
    return drawn;
}

void readVia(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const ViaImages images = readingJson(file, [&] {
        return hasExtension(file, ".csv")
                   ? viaImagesInTable(context.source.text(file), file)
                   : viaImagesIn(readJson(file, context.source.hints().encoding));
    });
    const std::string classAttribute = classAttributeOf(images, file, labels.problems);
    for (const auto& [name, regions] : images) {
        // VIA lists every image, whether anybody has looked at it or not.
        if (regions.empty())
            continue;
        ParsedImage image{
            .labelFile = file, .names = {name}, .split = context.source.splitByName(file)};
        std::vector<DrawnShape> shapes;
        forEachObject(regions, image, [&](const Json& region) {
            ParsedObject& object =
                shapes.emplace_back(viaShapeOf(region.at("shape_attributes"))).object;
            Json attributes = plainAttributesOf(region);
            object.className =
                classAttribute.empty() ? "object" : textOf(member(attributes, classAttribute));
            attributes.erase(classAttribute);
            addAttributes(attributes, object.annotation.attributes);
            promoteAttributes(object.annotation);
        });
        addShapes(std::move(shapes), image);
        labels.images.push_back(std::move(image));
    }
}

bool looksLikeVia(const Path& file, std::string_view start)
{
    if (hasExtension(file, ".csv"))
        return contains(caseFolded(start), "region_shape_attributes");
    return mentions(start, "shape_attributes") || mentions(start, "_via_img_metadata") ||
           (mentions(start, "regions") && mentions(start, "file_attributes")) ||
           mentions(start, "vid_list");
}

} // namespace

LabelFormat viaFormat()
{
    return {.name = "via",
            .title = "VIA",
            .extensions = {".json", ".csv"},
            .hasFilePerImage = false,
            .recognises = looksLikeVia,
            .readerFor = perFileReader<readVia>,
            .isDistinctive = true};
}

} // namespace headroom
