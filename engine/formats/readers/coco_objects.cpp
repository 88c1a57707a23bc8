#include "engine/formats/readers/coco_objects.h"

namespace headroom {
namespace {

RunLengths runLengthsIn(const Json& json)
{
    const Json& sides = json.at("size");
    const std::optional<Size> size = statedSize(numberOf(sides.at(1)), numberOf(sides.at(0)));
    if (const std::string fault = faultOfMaskSize(size); !fault.empty())
        throw badInput(fault);
    std::optional<RunLengths> runs = RunLengths{*size};
    if (const Json& counts = json.at("counts"); counts.is_string()) {
        std::string text = counts.get<std::string>();
        // Python's str() of bytes. No apostrophe is a digit of the encoding.
        if (text.size() > 2 && text.starts_with("b'")) {
            text = text.substr(2, text.size() - 3);
            for (std::size_t at = 0; (at = text.find("\\\\", at)) != std::string::npos; ++at)
                text.erase(at, 1);
        }
        runs = RunLengths::decompressed(*size, text);
    } else {
        for (const Json& count : counts)
            runs->counts.push_back(std::abs(numberOf(count)) < 1e15 ? std::llround(numberOf(count))
                                                                    : -1);
    }
    if (!runs || !runs->isWhole())
        throw badInput("its run lengths do not add up to its size");
    return std::move(*runs);
}

/// Of numbers, of pairs, or of objects with "x" and "y".
Polygon ringIn(const Json& list)
{
    if (!list.empty() && list.front().is_structured())
        return pointsOf(list);
    Polygon ring;
    ring.reserve(list.size() / 2);
    for (std::size_t index = 0; index + 1 < list.size(); index += 2)
        ring.push_back({numberOf(list.at(index)), numberOf(list.at(index + 1))});
    return ring;
}

bool isRing(const Json& list)
{
    const Json& first = list.front();
    return !first.is_structured() || first.contains("x") ||
           (first.is_array() && first.size() == 2 && !first.front().is_structured());
}

Mask maskIn(const Json& segmentation)
{
    if (segmentation.empty() || (segmentation.is_string() && textOf(segmentation).empty()))
        return {};
    if (!segmentation.is_structured())
        throw badInput("it is neither polygons nor run lengths");
    std::vector<Polygon> polygons;
    std::vector<RunLengths> bitmaps;
    if (segmentation.is_object()) {
        bitmaps.push_back(runLengthsIn(segmentation));
    } else if (isRing(segmentation)) {
        polygons.push_back(ringIn(segmentation));
    } else {
        for (const Json& part : segmentation) {
            if (part.is_object())
                bitmaps.push_back(runLengthsIn(part));
            else if (part.size() == 1 && part.front().is_array())
                polygons.push_back(ringIn(part.front()));
            else
                polygons.push_back(ringIn(part));
        }
    }
    std::erase_if(polygons, [](const Polygon& polygon) { return polygon.size() < 3; });
    if (bitmaps.empty())
        return Mask(std::move(polygons));
    if (!polygons.empty() ||
        std::ranges::count(bitmaps, bitmaps.front().size, &RunLengths::size) < std::ssize(bitmaps))
        throw badInput("its parts are of different kinds or sizes");
    RunLengths whole = unionOf(bitmaps);
    return whole.area() > 0 ? Mask(std::move(whole)) : Mask();
}

std::vector<Keypoint> keypointsIn(const Json& list)
{
    std::vector<double> numbers;
    for (const Json& item : list) {
        if (item.is_array())
            numbers.insert(numbers.end(), {numberOf(item.at(0)), numberOf(item.at(1)),
                                           item.size() > 2 ? numberOf(item[2]) : 2});
        else
            numbers.push_back(numberOf(item));
    }
    // Some converters leave the visibility out.
    bool hasFlags = numbers.size() % 3 == 0;
    for (std::size_t index = 2; index < numbers.size(); index += 3)
        hasFlags = hasFlags && numbers[index] <= 3;
    const std::size_t columns = hasFlags || numbers.size() % 2 == 1 ? 3 : 2;
    std::vector<Keypoint> keypoints;
    for (std::size_t index = 0; index + columns <= numbers.size(); index += columns) {
        const int visibility = visibilityOf(
            columns == 3 ? numbers[index + 2]
                         : 2.0 * static_cast<int>(numbers[index] > 0 || numbers[index + 1] > 0));
        keypoints.push_back(visibility > 0
                                ? Keypoint{{numbers[index], numbers[index + 1]}, visibility}
                                : Keypoint());
    }
    return std::ranges::count(keypoints, Keypoint()) == std::ssize(keypoints)
               ? std::vector<Keypoint>()
               : keypoints;
}

RotatedBox rotatedBoxIn(const Json& numbers, double sense)
{
    const auto [x, y, width, height] = boxOf(numbers);
    return {{x, y}, width, height, sense * numberOf(numbers.at(4))};
}

/// The keys that tools add of their own are attributes too, unless they say nothing.
void readAttributes(const Json& json, Annotation& annotation)
{
    static constexpr std::array<std::string_view, 12> standard{
        "area",     "attributes", "bbox",      "bbox_mode",     "category_id", "id",
        "image_id", "iscrowd",    "keypoints", "num_keypoints", "rotated_box", "segmentation"};
    Json others;
    for (auto item = json.begin(); item != json.end(); ++item) {
        if (std::ranges::find(standard, item.key()) == standard.end() && item->is_primitive() &&
            (item.key() == "track_id" || (*item != 0 && *item != false)))
            others[item.key()] = *item;
    }
    addAttributes(others, annotation.attributes);
    addAttributes(member(json, "attributes"), annotation.attributes);
    annotation.crowd = flagOf(json, "iscrowd");
    promoteAttributes(annotation);
}

/// Detectron2 says what its boxes are by "bbox_mode".
void readBox(const Json& json, ShapeParts parts, CocoObject& object)
{
    const Json& bbox = member(json, "bbox");
    const double mode = numberOf(member(json, "bbox_mode"));
    if (const Json& rotated = member(json, "rotated_box"); !rotated.empty() || mode == 4)
        parts.rotated =
            rotatedShape(rotated.empty() ? rotatedBoxIn(bbox, -1) : rotatedBoxIn(rotated, 1))
                .rotated();
    // An export writes the corners too, for the tools that know only polygons.
    if (parts.rotated && parts.mask.polygons().size() == 1 &&
        parts.rotated->hasCorners(parts.mask.polygons().front(), 1e-3))
        parts.mask = {};

    Box box;
    if (mode == 4)
        box = rotatedShape(*parts.rotated).box;
    else if (!parts.mask.empty() && (bbox.size() != 4 || boxOf(bbox) == Box()))
        box = maskShape(parts.mask).box;
    else if (bbox.empty() && !parts.keypoints.empty())
        box = keypointShape(parts.keypoints).box;
    else if (bbox.size() > 4 && numberOf(bbox.at(4)) != 0)
        throw badInput(
            std::format("its bbox has {} numbers, and nothing says what they mean", bbox.size()));
    else if (mode == 0)
        box = boxInOrder(boxOf(bbox), "xyxy");
    else
        object.hasOpenBox = true;
    object.annotation.shape = {object.hasOpenBox ? boxOf(json.at("bbox")) : box, std::move(parts)};
}

std::vector<std::pair<int, int>> pairsIn(const Json& list, int first)
{
    std::vector<std::pair<int, int>> pairs;
    for (const Json& pair : list) {
        if (pair.is_array() && pair.size() == 2 &&
            std::abs(numberOf(pair[0])) + std::abs(numberOf(pair[1])) < 1e6)
            pairs.emplace_back(static_cast<int>(numberOf(pair[0])) - first,
                               static_cast<int>(numberOf(pair[1])) - first);
    }
    return pairs;
}

} // namespace

CocoObject CocoObject::of(const Json& json)
{
    CocoObject object;
    const auto attempt = [&object](const auto& read) {
        try {
            read();
            return true;
        } catch (const Json::exception& exception) {
            object.fault = describe(exception);
        } catch (const Error& error) {
            object.fault = error.cause();
        }
        return false;
    };
    ShapeParts parts;
    attempt([&] { parts.mask = maskIn(member(json, "segmentation")); });
    if (parts.mask.bitmap() && member(json, "isstuff") == 1)
        parts.mask = Mask::stuff(*parts.mask.bitmap(), parts.mask.placement());
    object.isUsable = attempt([&] {
        parts.keypoints = keypointsIn(member(json, "keypoints"));
        readBox(json, std::move(parts), object);
        readAttributes(json, object.annotation);
    });
    return object;
}

ObjectClass cocoClassOf(const Json& category)
{
    ObjectClass objectClass{.name = textOf(category.at("name")),
                            .supercategory = textOf(member(category, "supercategory"))};
    Skeleton& skeleton = objectClass.skeleton;
    for (const Json& name : member(category, "keypoints"))
        skeleton.names.push_back(tidied(textOf(name)));
    // COCO counts the keypoints from 1, and some tools from 0.
    skeleton.edges = pairsIn(member(category, "skeleton"), 0);
    if (std::ranges::all_of(skeleton.edges, [](const std::pair<int, int>& edge) {
            return edge.first != 0 && edge.second != 0;
        }))
        skeleton.edges = pairsIn(member(category, "skeleton"), 1);
    skeleton.mirrorPairs = pairsIn(member(category, "mirror_pairs"), 1);
    skeleton.dropUnsoundPairs();
    return objectClass;
}

} // namespace headroom
