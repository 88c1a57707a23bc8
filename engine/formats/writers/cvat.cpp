#include "engine/formats/drawn_shapes.h"
#include "engine/formats/writers/writer.h"
#include "engine/formats/xml.h"
#include "engine/imaging/mask_pixels.h"

#include <numbers>
#include <sstream>

namespace headroom {
namespace {

void set(pugi::xml_node node, const char* attribute, const std::string& value)
{
    node.append_attribute(attribute) = value.c_str();
}

pugi::xml_node addTags(pugi::xml_node node,
                       std::initializer_list<std::pair<const char*, std::string>> tags)
{
    for (const auto& [tag, text] : tags)
        node.append_child(tag).text() = text.c_str();
    return node;
}

/// With its flags and its track. A shape has a place of its own for being occluded.
Attributes cvatAttributesOf(const Annotation& annotation)
{
    Attributes attributes = annotation.attributes;
    if (const auto occluded = attributes.find("occluded");
        occluded != attributes.end() && occluded->second == Attributes::mapped_type(true))
        attributes.erase(occluded);
    if (annotation.crowd)
        attributes["crowd"] = true;
    if (annotation.difficult)
        attributes["difficult"] = true;
    if (annotation.trackId)
        attributes["track_id"] = std::to_string(*annotation.trackId);
    return attributes;
}

/// In CVAT, the label of a skeleton can have no box.
std::string skeletonLabelOf(const std::string& className, const Dataset& dataset)
{
    std::string label = className + " keypoints";
    while (dataset.classNamed(label))
        label += '_';
    return label;
}

/// The keypoints stand in a circle.
std::string drawingOf(const Skeleton& skeleton)
{
    pugi::xml_document drawing;
    const auto place = [&skeleton](pugi::xml_node node, int index, const char* x, const char* y,
                                   const char* id) {
        const double angle =
            2 * std::numbers::pi * index / static_cast<double>(skeleton.names.size());
        set(node, x, std::format("{:.1f}", 50 + 40 * std::cos(angle)));
        set(node, y, std::format("{:.1f}", 50 + 40 * std::sin(angle)));
        set(node, id, std::to_string(index + 1));
    };
    for (const auto& [from, to] : skeleton.edges) {
        const pugi::xml_node line = drawing.append_child("line");
        set(line, "data-type", "edge");
        place(line, from, "x1", "y1", "data-node-from");
        place(line, to, "x2", "y2", "data-node-to");
    }
    for (int index = 0; const std::string& name : skeleton.names) {
        const pugi::xml_node circle = drawing.append_child("circle");
        place(circle, index, "cx", "cy", "data-node-id");
        for (const auto& [attribute, value] : {std::pair<const char*, std::string>{"r", "1.5"},
                                               {"data-type", "element node"},
                                               {"data-element-id", std::to_string(index + 1)},
                                               {"data-label-name", name}})
            set(circle, attribute, value);
        if (const auto pair =
                std::ranges::find(skeleton.mirrorPairs, index++, &std::pair<int, int>::first);
            pair != skeleton.mirrorPairs.end())
            set(circle, "data-mirror", std::to_string(pair->second + 1));
    }
    std::ostringstream text;
    drawing.save(text, "", pugi::format_raw | pugi::format_no_declaration);
    return text.str();
}

void declareLabels(pugi::xml_node labels, const Dataset& dataset,
                   const std::map<ClassId, Skeleton>& skeletons)
{
    constexpr std::array inputTypes{"checkbox", "number", "text"};
    std::map<ClassId, std::map<std::string, std::size_t>> types;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations) {
            for (const auto& [name, value] : cvatAttributesOf(annotation)) {
                std::size_t& type =
                    types[annotation.classId].emplace(name, value.index()).first->second;
                type = type == value.index() ? type : inputTypes.size() - 1;
            }
        }
    }
    for (const ObjectClass& objectClass : dataset.classes) {
        pugi::xml_node attributes =
            addTags(labels.append_child("label"), {{"name", objectClass.name}})
                .append_child("attributes");
        types[objectClass.id].insert({{"crowd", 0}, {"difficult", 0}});
        for (const auto& [name, type] : types[objectClass.id])
            addTags(attributes.append_child("attribute"),
                    {{"name", name},
                     {"mutable", "False"},
                     {"input_type", inputTypes.at(type)},
                     {"default_value", std::array{"false", "0", ""}.at(type)},
                     {"values", std::array{"false", "-1000000\n1000000\n0.001", ""}.at(type)}});
        const Skeleton& skeleton = skeletons.at(objectClass.id);
        const std::string parent = skeletonLabelOf(objectClass.name, dataset);
        if (!skeleton.names.empty())
            addTags(labels.append_child("label"),
                    {{"name", parent}, {"type", "skeleton"}, {"svg", drawingOf(skeleton)}});
        for (const std::string& name : skeleton.names)
            addTags(labels.append_child("label"),
                    {{"name", name}, {"type", "points"}, {"parent", parent}});
    }
}

void setPoints(pugi::xml_node node, const Polygon& points)
{
    std::vector<std::string> pairs;
    std::ranges::transform(points, std::back_inserter(pairs),
                           [](Point point) { return spelled(point.x) + ',' + spelled(point.y); });
    set(node, "points", join(pairs, ";"));
}

void setBox(pugi::xml_node node, const Shape& shape)
{
    const std::optional<RotatedBox>& rotated = shape.rotated();
    const Box box =
        rotated ? boxAround(rotated->centre, rotated->width, rotated->height) : shape.box;
    set(node, "xtl", spelled(box.x));
    set(node, "ytl", spelled(box.y));
    set(node, "xbr", spelled(box.right()));
    set(node, "ybr", spelled(box.bottom()));
    // A full turn keeps a box that is not turned from reading as a plain one.
    if (rotated)
        set(node, "rotation",
            spelled(rotated->degrees - 360 * std::ceil(rotated->degrees / 360) + 360));
}

void setBitmap(pugi::xml_node node, const MaskPatch& patch)
{
    std::vector<std::string> counts;
    for (const std::int64_t count :
         patch.pixels.empty() ? std::vector<std::int64_t>() : runLengthsOf(patch.pixels.t()).counts)
        counts.push_back(std::to_string(count));
    set(node, "rle", join(counts, ", "));
    for (const auto& [attribute, value] : {std::pair{"left", patch.origin.x},
                                           {"top", patch.origin.y},
                                           {"width", patch.pixels.cols},
                                           {"height", patch.pixels.rows}})
        set(node, attribute, std::to_string(value));
}

void addKeypoints(pugi::xml_node node, std::vector<Keypoint> keypoints, const Skeleton& skeleton)
{
    keypoints.resize(skeleton.names.size());
    for (auto name = skeleton.names.begin();
         const auto& [position, visibility, score] : keypoints) {
        const pugi::xml_node element = node.append_child("points");
        set(element, "label", *name++);
        set(element, "outside", visibility == 0 ? "1" : "0");
        set(element, "occluded", visibility == 1 ? "1" : "0");
        setPoints(element, {position});
    }
}

void addCvatShape(pugi::xml_node image, const DrawnShape& drawn, const Skeleton& skeleton,
                  Size size, const Dataset& dataset)
{
    using enum DrawnShape::Kind;
    static const std::map<DrawnShape::Kind, const char*> tags{{Rectangle, "box"},
                                                              {Rotated, "box"},
                                                              {Outline, "polygon"},
                                                              {Bitmap, "mask"},
                                                              {Keypoints, "skeleton"}};
    const Annotation& annotation = drawn.object.annotation;
    const Attributes attributes = cvatAttributesOf(annotation);
    pugi::xml_node node = image.append_child(tags.at(drawn.kind()));
    set(node, "label",
        drawn.kind() == Keypoints ? skeletonLabelOf(drawn.object.className, dataset)
                                  : drawn.object.className);
    set(node, "occluded",
        annotation.attributes.contains("occluded") && !attributes.contains("occluded") ? "1" : "0");
    if (!drawn.group.empty())
        set(node, "group_id", drawn.group);

    if (drawn.kind() == Keypoints)
        addKeypoints(node, annotation.shape.keypoints(), skeleton);
    else if (drawn.kind() == Bitmap)
        setBitmap(node, MaskPatch::of(annotation.shape.mask(), size));
    else if (drawn.kind() == Outline)
        setPoints(node, annotation.shape.mask().polygons().front());
    else
        setBox(node, annotation.shape);
    for (const auto& [name, value] : attributes) {
        set(node.append_child("attribute"), "name", name);
        node.last_child().text() = spelled(value).c_str();
    }
}

} // namespace

void writeCvat(ExportContext& job)
{
    pugi::xml_document document;
    pugi::xml_node root = addTags(document.append_child("annotations"), {{"version", "1.1"}});
    const std::map<ClassId, Skeleton> skeletons = wholeSkeletons(job.dataset);
    declareLabels(root.append_child("meta").append_child("project").append_child("labels"),
                  job.dataset, skeletons);
    for (int id = 0; const auto& [image, file] : job.copies) {
        const pugi::xml_node node = root.append_child("image");
        set(node, "id", std::to_string(id++));
        set(node, "name", toUtf8(file.filename()));
        set(node, "subset", nameOf(image->split));
        set(node, "width", std::to_string(image->size.width));
        set(node, "height", std::to_string(image->size.height));
        for (int group = 1; const Annotation& annotation : image->annotations) {
            for (const DrawnShape& drawn : shapesOf(annotation, job.classOf(annotation),
                                                    image->size, std::to_string(group++)))
                addCvatShape(node, drawn, skeletons.at(annotation.classId), image->size,
                             job.dataset);
        }
    }
    writeXml(job.prepare("annotations.xml"), document);
}

} // namespace headroom
