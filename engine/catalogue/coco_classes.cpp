#include "engine/catalogue/coco_classes.h"

#include <algorithm>
#include <array>
#include <map>

namespace headroom {
namespace {

std::string plainly(std::string name)
{
    static const std::map<std::string, std::string> ofVoc{{"aeroplane", "airplane"},
                                                          {"motorbike", "motorcycle"},
                                                          {"sofa", "couch"},
                                                          {"tvmonitor", "tv"}};
    std::erase_if(name,
                  [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
    for (char& letter : name)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return ofVoc.contains(name) ? ofVoc.at(name) : name;
}

} // namespace

const std::vector<std::string>& cocoClasses()
{
    // clang-format off
    static const std::vector<std::string> names{
        "person", "bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat",
        "traffic light", "fire hydrant", "stop sign", "parking meter", "bench", "bird", "cat",
        "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe", "backpack",
        "umbrella", "handbag", "tie", "suitcase", "frisbee", "skis", "snowboard", "sports ball",
        "kite", "baseball bat", "baseball glove", "skateboard", "surfboard", "tennis racket",
        "bottle", "wine glass", "cup", "fork", "knife", "spoon", "bowl", "banana", "apple",
        "sandwich", "orange", "broccoli", "carrot", "hot dog", "pizza", "donut", "cake", "chair",
        "couch", "potted plant", "bed", "dining table", "toilet", "tv", "laptop", "mouse",
        "remote", "keyboard", "cell phone", "microwave", "oven", "toaster", "sink",
        "refrigerator", "book", "clock", "vase", "scissors", "teddy bear", "hair drier",
        "toothbrush"};
    // clang-format on
    return names;
}

std::vector<std::int64_t> cocoCategoryIds()
{
    constexpr std::array unused{12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
    std::vector<std::int64_t> ids;
    for (int id = 1; ids.size() < cocoClasses().size(); ++id) {
        if (std::ranges::count(unused, id) == 0)
            ids.push_back(id);
    }
    return ids;
}

std::optional<std::size_t> indexOfClass(std::span<const std::string> classes,
                                        const std::string& name)
{
    auto found = std::ranges::find(classes, name);
    if (found == classes.end())
        found = std::ranges::find(classes, plainly(name), plainly);
    return found == classes.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - classes.begin());
}

} // namespace headroom
