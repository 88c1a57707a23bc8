// The text files of PASCAL's first version, as Penn-Fudan and INRIA's pedestrians have them.

#include "engine/formats/label_format.h"
#include "engine/formats/stated_values.h"

namespace headroom {
namespace {

/// Those after the line's last colon. A comma that a space does not follow may be a decimal one.
std::vector<double> numbersAfterColon(const std::string& line, std::size_t wanted)
{
    const std::string values = line.substr(line.rfind(':') + 1);
    for (const char* separators : {"() \tx", "() \tx,"}) {
        std::vector<double> numbers;
        for (std::string word : split(values, separators)) {
            if (word.ends_with(','))
                word.pop_back();
            if (const std::optional<double> number = parseNumber(word))
                numbers.push_back(*number);
        }
        if (numbers.size() >= wanted)
            return numbers;
    }
    return {};
}

std::string quotedIn(const std::string& line)
{
    const std::size_t start = line.find('"') + 1;
    return start == 0 ? "" : line.substr(start, line.find('"', start) - start);
}

void readPascalText(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem())},
                      .split = context.source.splitByFolder(file)};
    for (int number = 1; const std::string& line : lines(context.source.text(file))) {
        const std::string words = caseFolded(tidied(line));
        if (words.starts_with("image filename")) {
            image.names.insert(contains(quotedIn(line), image.names.front() + '.')
                                   ? image.names.begin()
                                   : image.names.end(),
                               quotedIn(line));
        } else if (words.starts_with("image size")) {
            const std::vector<double> sides = numbersAfterColon(words, 2);
            image.size = sides.empty() ? std::nullopt : statedSize(sides[0], sides[1]);
        } else if (words.starts_with("bounding box")) {
            if (const std::vector<double> corners = numbersAfterColon(words, 4);
                corners.size() == 4)
                image.objects.push_back(
                    {quotedIn(line),
                     {.shape = Box::spanning({corners[0], corners[1]}, {corners[2], corners[3]})}});
            else
                image.leaveOut(std::format("line {}, which does not end in two corners", number));
        }
        ++number;
    }
    labels.images.push_back(std::move(image));
}

bool looksLikePascalText(const Path& /*file*/, std::string_view start)
{
    return contains(start, "PASCAL Annotation Version") ||
           contains(start, "Bounding box for object");
}

} // namespace

LabelFormat pascalTextFormat()
{
    return {.name = "pascaltext",
            .title = "PASCAL text",
            .extensions = {".txt"},
            .hasFilePerImage = true,
            .recognises = looksLikePascalText,
            .readerFor = perFileReader<readPascalText>,
            .isDistinctive = true};
}

} // namespace headroom
