// Oriented boxes in pixels, which Roboflow exports as "YOLOv5 OBB": four corners, the class's name
// and whether the object is difficult.

#include "engine/formats/label_format.h"
#include "engine/formats/stated_values.h"

namespace headroom {

namespace {

std::optional<ParsedObject> dotaObjectIn(std::string_view row)
{
    std::vector<std::string> words = split(row, " \t");
    if (words.size() < 9)
        return std::nullopt;
    Polygon corners;
    for (std::size_t index = 0; index < 8; index += 2) {
        if (!parseNumber(words[index]) || !parseNumber(words[index + 1]))
            return std::nullopt;
        corners.push_back({numberOrNan(words[index]), numberOrNan(words[index + 1])});
    }
    ParsedObject object{.annotation = {.shape = outlineShape(corners)}, .isOriented = true};
    if (words.size() > 9 && parseNumber(words.back())) {
        object.annotation.difficult = numberOrNan(words.back()) > 0;
        words.pop_back();
    }
    object.className = join({words.begin() + 8, words.end()}, " ");
    return object;
}

void readDota(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem())},
                      .split = context.source.splitByFolder(file)};

    for (int number = 1; const std::string& row : lines(context.source.text(file))) {
        if (const std::optional<ParsedObject> object = dotaObjectIn(row))
            image.objects.push_back(*object);
        else if (looksLikeAnObject(row))
            image.leaveOut(std::format("line {}, which is not four corners and a class", number));
        ++number;
    }

    labels.images.push_back(std::move(image));
}

bool looksLikeDota(const Path& file, std::string_view start)
{
    return std::ranges::any_of(lines(start), [&file](const std::string& row) {
        const std::optional<ParsedObject> object = dotaObjectIn(row);
        const auto isNumber = [](const std::string& word) { return parseNumber(word).has_value(); };
        return object && (file.parent_path().filename() == "labelTxt" ||
                          !std::ranges::all_of(split(object->className, " "), isNumber));
    });
}

} // namespace

LabelFormat dotaFormat()
{
    return {.name = "dota",
            .title = "DOTA",
            .extensions = {".txt"},
            .hasFilePerImage = true,
            .recognises = looksLikeDota,
            .readerFor = perFileReader<readDota>,
            .isDistinctive = true};
}

} // namespace headroom
