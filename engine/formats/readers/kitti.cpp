// A class, its truncation, occlusion and viewing angle, a box in pixels, seven numbers of a box in
// space, and perhaps a score.

#include "engine/formats/label_format.h"
#include "engine/formats/stated_values.h"

namespace headroom {
namespace {

std::optional<ParsedObject> kittiObjectIn(std::string_view row)
{
    constexpr std::size_t columns = 14;
    std::vector<std::string> words = split(row, " \t");
    // A class's name may end in a number. That is no score if the eighth after it is a corner, and
    // not a height in metres.
    const bool endsName = words.size() > columns + 1 && numberOrNan(words[words.size() - 8]) > 20 &&
                          !parseNumber(words[words.size() - columns - 2]);
    std::vector<double> numbers;
    for (; words.size() > 1 && parseNumber(words.back()) && (!endsName || numbers.size() < columns);
         words.pop_back())
        numbers.push_back(numberOrNan(words.back()));
    std::ranges::reverse(numbers);
    if (numbers.size() != columns && numbers.size() != columns + 1)
        return std::nullopt;

    // The labels for tracking start with a frame and a track.
    const bool isTracked = words.size() > 2 && parseNumber(words[0]) && parseNumber(words[1]);
    const std::string track = isTracked ? words[1] : "";
    words.erase(words.begin(), words.begin() + (isTracked ? 2 : 0));
    ParsedObject object{
        join(words, " "),
        {.shape = Box::spanning({numbers[3], numbers[4]}, {numbers[5], numbers[6]})}};
    static const std::map<std::size_t, const char*> others{
        {0, "truncated"}, {1, "occluded"}, {2, "alpha"}, {7, "height"}, {8, "width"},
        {9, "length"},    {10, "x"},       {11, "y"},    {12, "z"},     {13, "rotation_y"}};
    for (const auto& [index, name] : others) {
        // These stand for "not known".
        if (const double value = numbers[index];
            std::isfinite(value) && value != 0 && value != -1 && value != -10 && value != -1000)
            object.annotation.attributes[name] = value;
    }
    if (isTracked)
        object.annotation.attributes["track_id"] = track;
    promoteAttributes(object.annotation);
    return object;
}

void readKitti(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    // The labels in "label_2" are those of the camera whose pictures are in "image_2".
    const std::string folder = toUtf8(file.parent_path().filename());
    const std::string camera =
        folder.starts_with("label_") ? "image" + folder.substr(folder.find('_')) + '/' : "";
    ParsedImage image{.labelFile = file,
                      .names = {camera + toUtf8(file.stem())},
                      .split = context.source.splitByFolder(file)};
    for (int number = 1; const std::string& row : lines(context.source.text(file))) {
        const std::optional<ParsedObject> object =
            row.starts_with('#') ? std::nullopt : kittiObjectIn(row);
        if (object && caseFolded(object->className) == "dontcare")
            image.leaveOut("a region marked 'DontCare', which is not a class",
                           object->annotation.shape.box);
        else if (object)
            image.objects.push_back(*object);
        else if (!row.starts_with('#') && looksLikeAnObject(row))
            image.leaveOut(
                std::format("line {}, which is not a class and KITTI's 14 numbers", number));
        ++number;
    }
    labels.images.push_back(std::move(image));
}

/// A YOLO polygon of seven points has as many numbers, but none above 1.
bool looksLikeKitti(const Path& /*file*/, std::string_view start)
{
    return std::ranges::any_of(lines(start), [](const std::string& row) {
        const std::optional<ParsedObject> object = kittiObjectIn(row);
        const std::vector<std::string> words = split(row, " \t");
        return object && !object->className.ends_with(':') &&
               object->annotation.shape.box.area() > 4 &&
               (!parseNumber(object->className) ||
                std::max(numberOrNan(words[1]), numberOrNan(words[2])) <= 3);
    });
}

bool isKittiCalibration(const Path& file)
{
    return file.parent_path().filename() == "calib";
}

} // namespace

LabelFormat kittiFormat()
{
    return {.name = "kitti",
            .title = "KITTI",
            .extensions = {".txt"},
            .hasFilePerImage = true,
            .recognises = looksLikeKitti,
            .readerFor = perFileReader<readKitti>,
            .isDistinctive = true,
            .isCompanion = isKittiCalibration};
}

} // namespace headroom
