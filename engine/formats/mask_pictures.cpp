#include "engine/formats/mask_pictures.h"

#include "engine/core/error.h"
#include "engine/formats/source.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <opencv2/core.hpp>

#include <set>

namespace headroom {
namespace {

bool isMaskWord(const std::string& word)
{
    static const std::set<std::string> words{"label",
                                             "labels",
                                             "seg",
                                             "segs",
                                             "segmentation",
                                             "segmentations",
                                             "segmentationobject",
                                             "segmentationclass",
                                             "segmentationclassaug",
                                             "labelids",
                                             "labeltrainids",
                                             "labelmap",
                                             "labelmaps",
                                             "semantic",
                                             "labeledapproved",
                                             "gtfine",
                                             "gtcoarse",
                                             "inst",
                                             "instance",
                                             "instances",
                                             "instanceids",
                                             "gt",
                                             "groundtruth",
                                             "ann",
                                             "anns",
                                             "annotations"};
    return word.ends_with("mask") || word.ends_with("masks") || word.ends_with("annot") ||
           words.contains(word);
}

/// What is left of a part of a name without numbers and the words that any mask may have.
std::string classIn(const std::string& part)
{
    std::vector<std::string> words = split(part, "_-. ");
    std::erase_if(words, [](const std::string& word) {
        const std::string letters =
            caseFolded(word.substr(0, word.find_last_not_of("0123456789") + 1));
        return letters.empty() || letters == "obj" || letters == "object" || isMaskWord(letters) ||
               splitNamed(letters) != Split::None;
    });

    const std::string name = join(words, "_");
    const bool isHash = name.find_first_not_of("0123456789abcdef_") == std::string::npos &&
                        name.find_first_of("0123456789") != std::string::npos;
    return isHash ? "" : name;
}

/// Above 0 if its name says that it holds classes, and the more the plainer it holds them. Below 0
/// if its name says that it holds objects.
int rankAsLabelMap(const MaskPicture& mask)
{
    const Path folder = mask.file.parent_path();
    const std::string name =
        caseFolded(toUtf8(folder.parent_path().filename() / folder.filename() / mask.file.stem()));
    for (const auto& [part, rank] : {std::pair("instanceids", -1),
                                     {"segmentationobject", -1},
                                     {"labeltrainids", 4},
                                     {"labelids", 3},
                                     {"segmentationclassaug", 1},
                                     {"segmentationclass", 2},
                                     {"annot/", 1},
                                     {"labeledapproved", 1},
                                     {"semantic/", 1},
                                     {"instance/", -1}}) {
        if (contains(name, part))
            return rank;
    }
    return 0;
}

std::vector<MaskPicture> withHighest(std::vector<MaskPicture> masks, const auto& rankOf)
{
    const int best = masks.empty() ? 0 : rankOf(std::ranges::max(masks, {}, rankOf));
    std::erase_if(masks, [&](const MaskPicture& mask) { return rankOf(mask) < best; });
    return masks;
}

} // namespace

bool isNamedLabelMap(const MaskPicture& mask)
{
    return rankAsLabelMap(mask) > 0;
}

std::vector<MaskPicture> picturesOfClasses(std::vector<MaskPicture> masks)
{
    return withHighest(std::move(masks), rankAsLabelMap);
}

std::vector<MaskPicture> picturesOfObjects(std::vector<MaskPicture> masks)
{
    return withHighest(std::move(masks),
                       [](const MaskPicture& mask) { return -rankAsLabelMap(mask); });
}

bool speaksOfMasks(const Path& name)
{
    return std::ranges::any_of(wordsOf(name), isMaskWord);
}

bool holdsMasksByName(const Path& folder, const Path& root)
{
    const Path folders = folder.lexically_relative(root);
    const std::string own = caseFolded(toUtf8(folders.filename()));
    return own != "images" && own != "img" &&
           std::any_of(folders.begin(), folders.end(), speaksOfMasks);
}

std::optional<MaskPicture>
asMaskPicture(const Path& file, const std::function<bool(const std::string&)>& isPhotoStem,
              const std::function<std::optional<std::string>(const std::string&)>& photoNumbered)
{
    const std::string stem = toUtf8(file.stem());
    const Path folder = file.parent_path().filename();
    const Path above = file.parent_path().parent_path().filename();
    if (const std::string owner = toUtf8(speaksOfMasks(folder) ? above : folder);
        isPhotoStem(owner) && !stem.starts_with(owner))
        return MaskPicture{file, owner, classIn(stem), true};

    for (const char* ofCityscapes : {"_gtFine_", "_gtCoarse_"}) {
        if (const std::string photo = stem.substr(0, stem.find(ofCityscapes)) + "_leftImg8bit";
            isPhotoStem(photo))
            return MaskPicture{file, photo};
    }

    const std::string ofFolder = speaksOfMasks(above) ? classIn(toUtf8(folder)) : "";
    for (std::size_t end = stem.size(); end != std::string::npos && end > 0;
         end = stem.find_last_of("_-. ", end - 1)) {
        if (!isPhotoStem(stem.substr(0, end)))
            continue;
        const std::string rest = stem.substr(end);
        const bool isOwnFolder = toUtf8(folder) == stem.substr(0, end);
        return MaskPicture{file, stem.substr(0, end),
                           classIn(rest).empty() && !isOwnFolder ? ofFolder : classIn(rest),
                           rest.find_first_of("0123456789") != std::string::npos};
    }
    if (const std::optional<std::string> photo = photoNumbered(digitsOf(stem)))
        return MaskPicture{file, *photo, ofFolder};
    return std::nullopt;
}

std::string digitsOf(std::string_view stem)
{
    std::string digits(stem);
    std::ranges::replace_if(digits, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
    return join(split(digits, " "), " ");
}

bool isJpegName(const Path& file)
{
    return hasExtension(file, ".jpg") || hasExtension(file, ".jpeg");
}

bool looksLikeMask(const Path& file)
try {
    cv::Mat grey;
    const cv::Mat values = decodeSamples(readImageBytes(file), file).values;
    cv::extractChannel(values, grey, values.channels() >= 3 ? 1 : 0);
    grey.convertTo(grey, CV_32F);
    const auto pixels = static_cast<double>(grey.total());
    if (grey.cols < 2)
        return false;
    // In a photo, neighbours differ even where they belong to one object.
    const auto left = [](const cv::Mat& whole) { return whole.colRange(0, whole.cols - 1); };
    const auto right = [](const cv::Mat& whole) { return whole.colRange(1, whole.cols); };
    const cv::Mat changes = left(grey) != right(grey);
    if (isJpegName(file))
        return (cv::countNonZero((grey > 24) & (grey < 231)) < 0.03 * pixels &&
                cv::countNonZero(grey < 24) > 0.02 * pixels) ||
               (cv::countNonZero(changes) > 0 && cv::countNonZero(changes) < 0.35 * pixels &&
                cv::countNonZero(grey < 231) > 0.5 * pixels);
    const cv::Mat isDrawn = (grey != 0) & (grey != 255);
    if (cv::countNonZero(isDrawn) > 0.98 * pixels)
        return cv::countNonZero(changes) > 0 && cv::countNonZero(changes) < 0.1 * pixels;
    return cv::countNonZero(changes & left(isDrawn) & right(isDrawn)) <=
           0.3 * cv::countNonZero(grey);
} catch (const Error&) {
    return false;
}

} // namespace headroom
