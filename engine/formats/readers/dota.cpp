// Oriented boxes in pixels, which Roboflow exports as "YOLOv5 OBB": four corners, the class's name
// and whether the object is difficult.

#include "engine/formats/drawn_shapes.h"
#include "engine/text/text.h"

namespace headroom {

namespace {

std::optional<DrawnShape> shapeIn(std::string_view row)
{
    std::vector<std::string> words = split(row, " \t");
    if (words.size() < 9)
        return std::nullopt;
    DrawnShape shape{.kind = DrawnShape::Kind::Outline};
    for (std::size_t index = 0; index < 8; index += 2) {
        if (!parseNumber(words[index]) || !parseNumber(words[index + 1]))
            return std::nullopt;
        shape.points.push_back({numberOrNan(words[index]), numberOrNan(words[index + 1])});
    }
    if (words.size() > 9 && parseNumber(words.back())) {
        shape.difficult = numberOrNan(words.back()) > 0;
        words.pop_back();
    }
    shape.label = join({words.begin() + 8, words.end()}, " ");
    return shape;
}

void readDota(const ImportSource& source, const Path& file, ParsedLabels& labels)
{
    ParsedImage image{
        .labelFile = file, .names = {toUtf8(file.stem())}, .split = source.splitByFolder(file)};
    std::vector<DrawnShape> shapes;
    for (int number = 1; const std::string& row : lines(source.text(file))) {
        if (const std::optional<DrawnShape> shape = shapeIn(row))
            shapes.push_back(*shape);
        else if (looksLikeAnObject(row))
            labels.leaveOut(image,
                            std::format("line {}, which is not four corners and a class", number));
        ++number;
    }
    addShapes(shapes, image, labels);
    labels.images.push_back(std::move(image));
}

bool looksLikeDota(const Path& file, std::string_view start)
{
    return std::ranges::any_of(lines(start), [&file](const std::string& row) {
        const std::optional<DrawnShape> shape = shapeIn(row);
        const auto isNumber = [](const std::string& word) { return parseNumber(word).has_value(); };
        return shape && (file.parent_path().filename() == "labelTxt" ||
                         !std::ranges::all_of(split(shape->label, " "), isNumber));
    });
}

} // namespace

LabelFormat dotaFormat()
{
    return {.name = "dota",
            .title = "DOTA",
            .extension = ".txt",
            .hasFilePerImage = true,
            .recognises = looksLikeDota,
            .readerFor = perFileReader<readDota>,
            .isDistinctive = true};
}

} // namespace headroom
