// Masks as pictures: one for each object, or one whose values number the objects.

#include "engine/formats/label_format.h"
#include "engine/formats/mask_values.h"
#include "engine/formats/stated_values.h"
#include "engine/imaging/image_file.h"

#include <opencv2/imgproc.hpp>

#include <ranges>

namespace headroom {
namespace {

void readMaskPicture(const MaskPicture& mask, MaskValues meaning, ParsedImage& image)
{
    cv::Mat numbers = cleanNumbersIn(mask.file);
    std::map<int, RunLengths> regions = regionsOf(numbers, mask.file);

    if (regions.size() == 1 && !mask.isOneOfSeveral &&
        (meaning == MaskValues::OneValue || regions.begin()->first == 255) &&
        cv::connectedComponents(numbers != 0, numbers) > 2) {
        regions = regionsOf(numbers, mask.file);
        image.note(Problem::Kind::Interpretation,
                   std::format("the mask '{}' has only one value, so each of its {} separate "
                               "regions became an object",
                               toUtf8(mask.file.filename()), regions.size()));
    }
    image.size = image.size.value_or(sizeOf(numbers));
    for (RunLengths& region : regions | std::views::values)
        image.objects.push_back(
            {mask.className.empty() ? "object" : mask.className,
             {.shape = maskShape(
                  Mask(std::move(region), Transform::resizing(sizeOf(numbers), *image.size)))}});
}

LabelFormat::FileReader instanceMaskReaderFor(const ReadingContext& context, ParsedLabels& shared)
{
    const std::vector<MaskPicture> masks = picturesOfObjects(context.finder.masks());
    const MaskValues meaning = meaningOfValues(masks);
    if (std::ranges::count(masks, "", &MaskPicture::className) > 0)
        shared.problems.push_back(
            {Problem::Kind::Classes, context.source.root(),
             "the masks name no class, so their objects are of the class 'object'; if their values "
             "stand for classes, import them as label maps (--format masks)"});

    std::map<std::vector<Path>, Path> firsts;
    std::unordered_map<Path, std::vector<MaskPicture>> byFirst;
    for (const MaskPicture& mask : masks)
        byFirst[firsts.emplace(context.finder.find(mask.photo, mask.file, Split::None), mask.file)
                    .first->second]
            .push_back(mask);
    return
        [&context, meaning, byFirst = std::move(byFirst)](const Path& file, ParsedLabels& labels) {
            ParsedImage image{.labelFile = file,
                              .names = {byFirst.at(file).front().photo},
                              .split = context.source.splitByFolder(file),
                              .units = ParsedImage::Units::OfDeclaredSize};
            for (const MaskPicture& mask : byFirst.at(file)) {
                try {
                    readMaskPicture(mask, meaning, image);
                } catch (const Error& error) {
                    image.leaveOut(std::format("the mask '{}' ({})", toUtf8(mask.file.filename()),
                                               error.cause()));
                }
            }
            labels.images.push_back(std::move(image));
        };
}

} // namespace

LabelFormat instanceMasksFormat()
{
    return {.name = "instances",
            .title = "Instance masks",
            .hasFilePerImage = true,
            .readerFor = instanceMaskReaderFor};
}

} // namespace headroom
