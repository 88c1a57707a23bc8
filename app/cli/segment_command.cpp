#include "app/cli/command.h"
#include "engine/commands/prediction/segment.h"
#include "engine/commands/project/editing.h"
#include "engine/dataset/dataset_json.h"
#include "engine/dataset/image_edits.h"
#include "engine/imaging/image_file.h"
#include "engine/project/project.h"
#include "engine/text/text.h"

namespace headroom::cli {
namespace {

/// For each value of `flag`, which must be `count` numbers between commas.
std::vector<std::vector<double>> numbersOf(const Arguments& arguments, const std::string& flag,
                                           std::size_t count)
{
    std::vector<std::vector<double>> all;
    for (const std::string& text : arguments.values.at(flag)) {
        std::vector<double>& numbers = all.emplace_back();
        std::ranges::transform(split(text, ", "), std::back_inserter(numbers), numberOrNan);
        if (numbers.size() != count ||
            !std::ranges::all_of(numbers, [](double one) { return std::isfinite(one); }))
            throw badInput(std::format("{} cannot be '{}'", flag, text), {},
                           std::format("give {} in pixels, with a decimal point if any",
                                       count == 2 ? "X,Y" : "X,Y,WIDTH,HEIGHT"));
    }
    return all;
}

std::vector<Prompt> promptsFrom(const Arguments& arguments, Size size)
{
    const auto requireInside = [size](bool isInside, const std::string& flag) {
        if (!isInside)
            throw badInput(
                std::format("a {} is empty or lies outside the image, which is {} by {} pixels",
                            flag, size.width, size.height));
    };
    const auto pointsOf = [&](const std::string& flag) {
        std::vector<Point> points;
        for (const std::vector<double>& numbers : numbersOf(arguments, flag, 2))
            requireInside(
                Box::covering(size).contains(points.emplace_back(Point{numbers[0], numbers[1]})),
                flag);
        return points;
    };
    const Prompt points{.inside = pointsOf("--point"), .outside = pointsOf("--not")};
    std::vector<Prompt> prompts;
    for (const std::vector<double>& numbers : numbersOf(arguments, "--box", 4)) {
        const Box box{numbers[0], numbers[1], numbers[2], numbers[3]};
        requireInside(intersection(box, Box::covering(size)).area() > 0, "--box");
        prompts.push_back({box, points.inside, points.outside});
    }
    if (prompts.size() > 1 && !points.empty())
        throw badInput("points belong to one object, but there are several boxes", {},
                       "give them with one --box, or with none");
    if (prompts.empty() && points.inside.empty())
        throw badInput("nothing points at an object", {}, "give a --box or a --point");
    return prompts.empty() ? std::vector{points} : prompts;
}

void segmentOneImage(const Arguments& arguments, Console& console)
{
    const Path file = absolutePath(arguments.path("source"));
    const PromptedImage image{file, {}, promptsFrom(arguments, sizeOf(readImage(file)))};
    PredictionSession session;
    const DetectionsEvent result =
        segmentImage(session, image, {}, console.monitor(), resourcesFrom(arguments));
    Json json = Json::array();
    std::string text;
    for (const auto& [shape, label, score] : result.detections) {
        json.push_back({{"segmentation", segmentationToJson(shape.mask(), result.size)},
                        {"bbox", shape.box},
                        {"score", score}});
        text +=
            std::format("{:.2f}  {:.0f} px at {:.0f},{:.0f}, {:.0f}x{:.0f}\n", score, shape.area(),
                        shape.box.x, shape.box.y, shape.box.width, shape.box.height);
    }
    console.printResult(json, text);
}

void segmentProject(const Arguments& arguments, Console& console)
{
    if (arguments.has("--box") || arguments.has("--point") || arguments.has("--not"))
        throw badInput("boxes and points are for one image, and this is a folder",
                       arguments.path("source"));
    const Dataset dataset = Project::open(arguments.path("source")).dataset();
    PredictionSession session;
    const auto masks = suggestMasks(session, dataset.images, dataset.mapping, console.monitor(),
                                    resourcesFrom(arguments));
    editProject(arguments.path("source"),
                [&masks](const Dataset& now, FreeIds) { return setSuggestedMasks(now, masks); });
    std::size_t count = 0;
    for (const auto& [id, own] : masks)
        count += own.size();
    console.printResult(
        {{"images", masks.size()}, {"masks", count}},
        std::format("Suggested {} in {}. They become labels when you accept them.\n",
                    counted(count, "mask"), counted(masks.size(), "image")));
}

} // namespace

Command segmentCommand()
{
    using enum Parameter::Count;
    return {
        "segment",
        "Outline what boxes or points mark in an image, or suggest a mask for each of a project's "
        "boxes.",
        {{"source", "An image, or a project's folder."},
         {"--box", "A box around an object. Each gives one mask.", Repeated, "X,Y,W,H"},
         {"--point", "A point on the object. All points together give one mask.", Repeated, "X,Y"},
         {"--not", "A point that is not on the object.", Repeated, "X,Y"},
         deviceParameter(),
         memoryParameter()},
        [](const Arguments& arguments, Console& console) {
            (fs::is_directory(arguments.path("source")) ? segmentProject
                                                        : segmentOneImage)(arguments, console);
            return ExitStatus::Done;
        }};
}

} // namespace headroom::cli
