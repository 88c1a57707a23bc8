#include "engine/formats/mask_pictures.h"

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
                                             "inst",
                                             "instance",
                                             "instances",
                                             "instanceids",
                                             "gt",
                                             "groundtruth",
                                             "annotations"};
    return word.ends_with("mask") || word.ends_with("masks") || words.contains(word);
}

bool speaksOfMasks(const Path& name)
{
    return std::ranges::any_of(wordsOf(name), isMaskWord);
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
    // A hash is no class.
    const std::string name = join(words, "_");
    return name.size() >= 8 && name.find_first_not_of("0123456789abcdef_") == std::string::npos
               ? ""
               : name;
}

} // namespace

bool isNamedLikeMask(const Path& file, const Path& root)
{
    if (speaksOfMasks(file.stem()))
        return true;
    const Path folders = file.parent_path().lexically_relative(root);
    const std::string own = caseFolded(toUtf8(folders.filename()));
    return own != "images" && own != "img" &&
           std::any_of(folders.begin(), folders.end(), speaksOfMasks);
}

std::optional<MaskPicture> asMaskPicture(const Path& file,
                                         const std::function<bool(const std::string&)>& isPhotoStem)
{
    const std::string stem = toUtf8(file.stem());
    const Path folder = file.parent_path().filename();
    const Path above = file.parent_path().parent_path().filename();
    if (const std::string owner = toUtf8(speaksOfMasks(folder) ? above : folder);
        isPhotoStem(owner) && !stem.starts_with(owner))
        return MaskPicture{file, owner, classIn(stem), true};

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
    const std::size_t gap = stem.find_first_of("_-");
    for (const char* start : {"", "img_", "image_"}) {
        if (gap != std::string::npos && isMaskWord(caseFolded(stem.substr(0, gap))) &&
            isPhotoStem(start + stem.substr(gap + 1)))
            return MaskPicture{file, start + stem.substr(gap + 1), ofFolder};
    }
    return std::nullopt;
}

bool looksLikeMask(const Path& file)
try {
    cv::Mat grey;
    const cv::Mat values = decodeSamples(readImageBytes(file), file).values;
    cv::extractChannel(values, grey, values.channels() >= 3 ? 1 : 0);
    grey.convertTo(grey, CV_32F);
    const auto pixels = static_cast<double>(grey.total());
    return grey.cols > 1 && cv::countNonZero(grey) < 0.98 * pixels &&
           cv::countNonZero(grey.colRange(1, grey.cols) != grey.colRange(0, grey.cols - 1)) <
               0.25 * pixels;
} catch (const Error&) {
    return false;
}

} // namespace headroom
