// Labelbox's export, which has a line of JSON for each image.

#include "engine/formats/drawn_shapes.h"
#include "engine/formats/json_values.h"
#include "engine/formats/label_format.h"

namespace headroom {
namespace {

DrawnShape labelboxShapeOf(const Json& json)
{
    DrawnShape drawn{.object = {textOf(member(json, "name"))},
                     .toolsName = json.contains("point") ? "point" : "line"};
    Annotation& annotation = drawn.object.annotation;
    for (const Json& answer : member(json, "classifications")) {
        std::vector<std::string> values{textOf(member(member(answer, "radio_answer"), "name")),
                                        textOf(member(member(answer, "text_answer"), "content"))};
        for (const Json& ticked : member(answer, "checklist_answers"))
            values.push_back(textOf(member(ticked, "name")));
        std::erase(values, "");
        annotation.attributes[textOf(member(answer, "name"))] = join(values, ", ");
    }
    if (json.contains("mask"))
        throw badInput("its mask is not in the file, but on Labelbox's server");
    if (json.contains("bounding_box")) {
        annotation.shape = boxByKeys(json["bounding_box"]);
    } else {
        annotation.shape = outlineShape(
            json.contains("point") ? Polygon{pointOf(json["point"])}
                                   : pointsOf(json.at(json.contains("line") ? "line" : "polygon")));
        drawn.hasArea = json.contains("polygon");
    }
    return drawn;
}

void readLabelboxRow(const Json& row, ParsedImage image, ParsedLabels& labels)
{
    for (const char* key : {"external_id", "global_key", "row_data"}) {
        if (std::string name = textOf(member(row.at("data_row"), key));
            !name.empty() || std::string_view(key) == "row_data")
            image.names.push_back(std::move(name));
    }
    image.size = sizeIn(member(row, "media_attributes"));
    std::vector<const Json*> all;
    for (const Json& project : member(row, "projects")) {
        for (const Json& label : member(project, "labels")) {
            if (!flagOf(member(label, "performance_details"), "skipped"))
                all.push_back(&label);
        }
    }
    if (all.empty())
        return;
    if (all.size() > 1)
        image.note(Problem::Kind::ConflictingLabels,
                   std::format("'{}' was annotated {} times, and the last is used",
                               image.names.front(), all.size()));
    std::vector<DrawnShape> shapes;
    forEachObject(all.back()->at("annotations").at("objects"), image,
                  [&shapes](const Json& json) { shapes.push_back(labelboxShapeOf(json)); });
    addShapes(std::move(shapes), image);
    labels.images.push_back(std::move(image));
}

void readLabelbox(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const std::vector<std::string> rows = lines(context.source.text(file));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        try {
            if (!rows[index].empty())
                readingJson(file, [&] {
                    readLabelboxRow(parseJson(rows[index], file),
                                    {.labelFile = file, .split = context.source.splitByName(file)},
                                    labels);
                });
        } catch (const Error& error) {
            labels.problems.push_back(
                {Problem::Kind::UnreadFile, file,
                 std::format("left out line {}, as {}", index + 1, error.cause())});
        }
    }
}

bool looksLikeLabelbox(const Path& /*file*/, std::string_view start)
{
    return mentions(start, "data_row");
}

} // namespace

LabelFormat labelboxFormat()
{
    return {.name = "labelbox",
            .title = "Labelbox",
            .extensions = {".ndjson", ".jsonl"},
            .hasFilePerImage = false,
            .recognises = looksLikeLabelbox,
            .readerFor = perFileReader<readLabelbox>};
}

} // namespace headroom
