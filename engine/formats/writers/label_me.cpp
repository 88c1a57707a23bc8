#include "engine/dataset/dataset_json.h"
#include "engine/formats/drawn_shapes.h"
#include "engine/formats/writers/writer.h"

namespace headroom {

namespace {

Json toLabelMe(const DrawnShape& shape)
{
    static const std::map<DrawnShape::Kind, std::string> types{
        {DrawnShape::Kind::Rectangle, "rectangle"},
        {DrawnShape::Kind::Outline, "polygon"},
        {DrawnShape::Kind::Dots, "point"}};
    Json flags = Json::object();
    for (const auto& [name, isSet] : {std::pair{"crowd", shape.crowd},
                                      {"difficult", shape.difficult},
                                      {"hidden", shape.visibility == 1},
                                      {"unlabelled", shape.visibility == 0}}) {
        if (isSet)
            flags[name] = true;
    }
    return {{"label", shape.label},
            {"shape_type", types.at(shape.kind)},
            {"points", shape.points},
            {"group_id", shape.group.empty() ? Json() : Json(std::stoi(shape.group))},
            {"flags", flags}};
}

} // namespace

ExportedFeatures writeLabelMe(const ExportContext& job)
{
    for (const auto& [image, file] : job.copies) {
        Json shapes = Json::array();
        for (int group = 1; const Annotation& annotation : image->annotations)
            std::ranges::transform(
                shapesOf(annotation, job.classOf(annotation), std::to_string(group++)),
                std::back_inserter(shapes), toLabelMe);
        const Json document{{"version", "5.0.1"},
                            {"flags", Json::object()},
                            {"shapes", shapes},
                            {"imagePath", file.filename()},
                            {"imageData", nullptr},
                            {"imageWidth", image->size.width},
                            {"imageHeight", image->size.height}};
        writeFile(job.prepare(Path(file).replace_extension(".json")), toAscii(document, 2));
    }
    return {true, true, true, true};
}

} // namespace headroom
