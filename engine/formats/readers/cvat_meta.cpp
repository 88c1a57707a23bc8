#include "engine/formats/readers/cvat_meta.h"

#include "engine/formats/stated_values.h"

namespace headroom {
namespace {

/// A skeleton's edges are the lines of a drawing, which the file holds as text.
void readEdges(const char* svg, Skeleton& skeleton)
{
    pugi::xml_document drawing;
    drawing.load_string(svg);
    std::map<std::string, int> nodes;
    for (const pugi::xml_node& circle : drawing.children("circle"))
        nodes[circle.attribute("data-node-id").value()] = static_cast<int>(
            std::ranges::find(skeleton.names, tidied(circle.attribute("data-label-name").value())) -
            skeleton.names.begin());
    const auto nodeIn = [&nodes](const pugi::xml_node& node, const char* attribute) {
        const auto found = nodes.find(node.attribute(attribute).value());
        return found == nodes.end() ? -1 : found->second;
    };
    for (const pugi::xml_node& line : drawing.children("line"))
        skeleton.edges.emplace_back(nodeIn(line, "data-node-from"), nodeIn(line, "data-node-to"));
    for (const pugi::xml_node& circle : drawing.children("circle"))
        skeleton.mirrorPairs.emplace_back(nodeIn(circle, "data-node-id"),
                                          nodeIn(circle, "data-mirror"));
    skeleton.dropUnsoundPairs();
}

std::optional<Size> videoSizeIn(const pugi::xml_node& node)
{
    const pugi::xml_node size = node.child("original_size");
    return statedSize(numberInTag(size, "width"), numberInTag(size, "height"));
}

CvatTask taskOf(const pugi::xml_node& node, std::int64_t framesBefore)
{

    return {node.child_value("id"), node.child_value(node.child("source") ? "source" : "name"),
            splitNamed(node.child_value("subset")), videoSizeIn(node), framesBefore};
}

} // namespace

CvatMeta CvatMeta::of(const pugi::xml_node& meta)
{
    const pugi::xml_node scope = meta.find_child(
        [](const pugi::xml_node& node) { return node.child("labels") || node.child("tasks"); });
    CvatMeta result{.size = videoSizeIn(meta.child("original_size") ? meta : scope)};
    std::map<std::string, Skeleton> skeletons;
    for (const pugi::xml_node& label : scope.child("labels").children("label")) {
        if (label.child("parent"))
            skeletons[label.child_value("parent")].names.push_back(
                tidied(label.child_value("name")));
        else
            result.labels.emplace_back(label.child_value("name"));
        for (const pugi::xml_node& attribute : label.child("attributes").children("attribute"))
            result.attributeTypes[{label.child_value("name"), attribute.child_value("name")}] =
                attribute.child_value("input_type");
    }
    for (const pugi::xml_node& label : scope.child("labels").children("label")) {
        if (const auto found = skeletons.find(label.child_value("name"));
            found != skeletons.end() && !label.child("parent")) {
            readEdges(label.child_value("svg"), found->second);
            result.skeletons[found->first] = std::make_shared<const Skeleton>(found->second);
        }
    }
    std::int64_t frames = 0;
    for (const pugi::xml_node& task : scope.child("tasks").children("task")) {
        result.tasks.push_back(taskOf(task, frames));
        frames += task.child("size").text().as_uint();
    }
    return result;
}

} // namespace headroom
