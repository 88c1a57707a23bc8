#include "engine/formats/drawn_shapes.h"
#include "engine/formats/label_format.h"
#include "engine/formats/readers/cvat_meta.h"

#include <set>

namespace headroom {
namespace {

Polygon pointsIn(const pugi::xml_node& node)
{
    Polygon points;
    for (const std::string& pair : split(node.attribute("points").value(), ";")) {
        const std::size_t comma = std::min(pair.find(','), pair.size() - 1);
        points.push_back({numberOrNan(pair.substr(0, comma)), numberOrNan(pair.substr(comma + 1))});
    }
    return points;
}

int visibilityIn(const pugi::xml_node& node)
{
    return node.attribute("outside").as_bool() ? 0
                                               : 2 - (node.attribute("occluded").as_bool() ? 1 : 0);
}

Shape bitmapShapeIn(const pugi::xml_node& node, ParsedImage& image)
{
    const auto number = std::bind_front(numberInAttribute, node);
    const Box box{number("left"), number("top"), number("width"), number("height")};
    const std::optional<Size> size = statedSize(box.width, box.height);
    std::string fault = faultOfMaskSize(size);
    if (fault.empty()) {
        std::vector<std::int64_t> counts;
        for (const std::string& count : split(node.attribute("rle").value(), ", "))
            counts.push_back(
                numberOrNan(count) < 1e15 ? std::llround(std::max(numberOrNan(count), -1.0)) : -1);
        if (const Mask mask = maskOfRows(*size, std::move(counts), {box.x, box.y});
            mask.bitmap()->isWhole())
            return maskShape(mask);
        fault = "its run lengths do not add up to its size";
    }
    image.note(Problem::Kind::RepairedObject,
               std::format("a mask in '{}' keeps only its box, as {}", image.names.front(), fault),
               box);
    return box;
}

/// Empty for what has no area and is no point.
std::optional<Shape> cvatShapeIn(const pugi::xml_node& node, ParsedImage& image)
{
    const std::string_view tag = node.name();
    const auto number = std::bind_front(numberInAttribute, node);
    const double degrees = parseNumber(node.attribute("rotation").value()).value_or(0);
    if (tag == "box") {
        const Box box =
            Box::spanning({number("xtl"), number("ytl")}, {number("xbr"), number("ybr")});
        return degrees == 0 ? Shape(box) : rotatedShape(RotatedBox::turning(box, degrees));
    }
    if (tag == "ellipse")
        return ellipseShape({number("cx"), number("cy")}, {number("rx"), number("ry")}, degrees);
    if (tag == "mask")
        return bitmapShapeIn(node, image);
    if (tag == "polygon")
        return outlineShape(pointsIn(node));
    std::vector<Keypoint> keypoints;
    for (const Point& point : tag == "points" ? pointsIn(node) : Polygon())
        keypoints.push_back({point, visibilityIn(node)});
    return keypoints.empty() ? std::nullopt : std::optional(keypointShape(std::move(keypoints)));
}

class CvatReader {
public:
    CvatReader(const ReadingContext& context, const Path& file, const pugi::xml_node& root,
               ParsedLabels& labels)
        : m_context(context),
          m_file(file),
          m_split(context.source.splitByName(file)),
          m_root(root),
          m_meta(CvatMeta::of(root.child("meta"))),
          m_labels(labels)
    {
    }

    void read()
    {
        readTracks();
        for (const pugi::xml_node& node : m_root.children("image")) {
            Picture picture = pictureOf(node, node.attribute("name").value());
            picture.image.size =
                statedSize(numberInAttribute(node, "width"), numberInAttribute(node, "height"));
            for (const pugi::xml_node& shape : node.children())
                addShape(shape, shape, picture);
            finish(picture);
        }
        // A skeleton that only ever belongs to a box is no class.
        ClassList& list = m_labels.classLists.emplace_back(ClassList{m_file});
        for (const std::string& label : m_meta.labels) {
            if (!m_meta.skeletons.contains(label) || m_used.contains(label))
                list.classes.push_back({.name = label});
        }
    }

private:
    struct Picture {
        ParsedImage image;
        std::vector<DrawnShape> shapes;
    };
    using Frames = std::map<std::int64_t, Picture>;

    Picture pictureOf(const pugi::xml_node& node, std::string name) const
    {
        const Split subset = splitNamed(node.attribute("subset").value());
        return {{.labelFile = m_file,
                 .names = {std::move(name)},
                 .split = subset == Split::None ? m_split : subset}};
    }

    static std::string frameName(std::int64_t frame) { return std::format("frame_{:06}", frame); }

    void readTracks()
    {
        std::map<std::string, Frames> byTask;
        for (const pugi::xml_node& track : m_root.children("track")) {
            for (const pugi::xml_node& shape : track.children()) {
                if (!shape.attribute("frame"))
                    continue;
                const std::int64_t frame = shape.attribute("frame").as_uint();
                const auto [entry, isNew] =
                    byTask[track.attribute("task_id").value()].try_emplace(frame);
                if (isNew)
                    entry->second = pictureOf(track, frameName(frame));
                if (!shape.attribute("outside").as_bool())
                    addShape(shape, track, entry->second);
            }
        }
        const bool areSeveral = m_meta.tasks.size() > 1 || byTask.size() > 1;
        // Some versions of CVAT count the frames of a project through, and others from 0 in each
        // task.
        const bool areCountedOn =
            std::ranges::all_of(m_meta.tasks, [&byTask](const CvatTask& task) {
                const auto found = byTask.find(task.id);
                return found == byTask.end() || found->second.begin()->first >= task.framesBefore;
            });
        std::vector<std::string> left;
        for (auto& [id, frames] : byTask) {
            const auto task = std::ranges::find(m_meta.tasks, id, &CvatTask::id);
            if (areSeveral &&
                (task == m_meta.tasks.end() || !nameFrames(*task, areCountedOn, frames))) {
                left.push_back(
                    task == m_meta.tasks.end() ? id : std::format("{} ({})", id, task->video));
                continue;
            }
            for (auto& [frame, picture] : frames) {
                picture.image.size = task == m_meta.tasks.end() ? m_meta.size : task->size;
                picture.image.units = ParsedImage::Units::OfDeclaredSize;
                finish(picture);
            }
        }
        if (!left.empty())
            m_labels.problems.push_back(
                {Problem::Kind::MissingImage, m_file,
                 std::format("this project has several videos, and the frames are missing for the "
                             "tracks of task {}; import it once for each video, and name that as "
                             "the images (--images)",
                             listed(left, 10))});
    }

    /// In a project of several videos, all frames have the same names. Returns whether those of
    /// this task can be told from the others'.
    bool nameFrames(const CvatTask& task, bool areCountedOn, Frames& frames) const
    {
        const std::int64_t last = frames.rbegin()->first;

        const std::string stem = caseFolded(toUtf8(pathFromUtf8(task.video).stem()));
        const auto isFoundIn = [&](const std::string& folder) {
            const std::vector<Path> found = m_context.finder.find(
                folder + '/' + frameName(last - (areCountedOn ? task.framesBefore : 0)), m_file,
                task.split);
            return found.size() == 1 &&
                   caseFolded(toUtf8(found.front().parent_path().filename())) == folder;
        };
        std::string folder;
        if (!m_context.video.empty()) {
            if (caseFolded(toUtf8(m_context.video.stem())) != stem)
                return false;
        } else if (isFoundIn(stem)) {
            folder = stem + '/';
        } else if (task.split != Split::None &&
                   std::ranges::count(m_meta.tasks, task.split, &CvatTask::split) == 1 &&
                   !areCountedOn) {
            return true;
        } else {
            // The files are then numbered through the whole project too, or cannot be told apart.
            return areCountedOn &&
                   m_context.finder.knowsStem(frameName(m_meta.tasks.back().framesBefore));
        }
        for (auto& [frame, picture] : frames)
            picture.image.names = {folder +
                                   frameName(frame - (areCountedOn ? task.framesBefore : 0))};
        return true;
    }

    Attributes attributesIn(const pugi::xml_node& node, const std::string& label) const
    {
        Attributes attributes;
        for (const pugi::xml_node& attribute : node.children("attribute")) {
            const std::string name = attribute.attribute("name").value();
            const auto type = m_meta.attributeTypes.find({label, name});
            const bool isText = type != m_meta.attributeTypes.end() && type->second == "text";
            if (const std::string text = attribute.child_value();
                !text.empty() && text != "__undefined__")
                attributes[name] = isText ? text : attributeOfText(text);
        }
        return attributes;
    }

    void readSkeleton(const pugi::xml_node& node, ParsedObject& object) const
    {
        Skeleton own;
        std::vector<Keypoint> keypoints;
        for (const pugi::xml_node& element : node.children("points")) {
            const Polygon points = pointsIn(element);
            own.names.push_back(tidied(element.attribute("label").value()));
            keypoints.push_back(points.empty() || visibilityIn(element) == 0
                                    ? Keypoint()
                                    : Keypoint{points.front(), visibilityIn(element)});
        }
        const auto declared = m_meta.skeletons.find(object.className);
        Skeleton whole = declared == m_meta.skeletons.end() ? Skeleton() : *declared->second;
        object.annotation.shape =
            withKeypointsAt(keypointShape(std::move(keypoints)), whole.absorb(own));
        object.skeleton = std::make_shared<const Skeleton>(std::move(whole));
    }

    /// `owner` has the label and the group: it is the shape, or its track.
    void addShape(const pugi::xml_node& node, const pugi::xml_node& owner, Picture& picture) const
    {
        const std::string tag = node.name();
        if (tag.empty() || tag == "tag")
            return;
        DrawnShape drawn{.object = {owner.attribute("label").value()},
                         .toolsName = tag,
                         .group = owner.attribute("group_id").as_int() == 0
                                      ? ""
                                      : owner.attribute("group_id").value()};
        Annotation& annotation = drawn.object.annotation;
        annotation.attributes = attributesIn(node, drawn.object.className);
        if (node.attribute("occluded").as_bool() && tag != "points")
            annotation.attributes["occluded"] = true;
        if (owner != node && owner.attribute("id"))
            annotation.trackId = owner.attribute("id").as_llong();
        promoteAttributes(annotation);

        if (tag == "skeleton") {
            readSkeleton(node, drawn.object);
            if (!annotation.shape.hasKeypoints())
                return;
        } else if (const std::optional<Shape> shape = cvatShapeIn(node, picture.image)) {
            annotation.shape = *shape;
        } else {
            annotation.shape = outlineShape(pointsIn(node)).box;
            drawn.hasArea = false;
        }
        picture.shapes.push_back(std::move(drawn));
    }

    void finish(Picture& picture)
    {
        addShapes(std::move(picture.shapes), picture.image);
        for (const ParsedObject& object : picture.image.objects)
            m_used.insert(object.className);
        m_labels.images.push_back(std::move(picture.image));
    }

    const ReadingContext& m_context;
    const Path& m_file;
    Split m_split;
    pugi::xml_node m_root;
    CvatMeta m_meta;
    ParsedLabels& m_labels;
    std::set<std::string> m_used;
};

void readCvat(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const pugi::xml_document document = readXml(context.source, file);
    if (!document.child("annotations"))
        throw badInput("this is not a CVAT file, as it has no <annotations>", file);
    CvatReader(context, file, document.child("annotations"), labels).read();
}

bool looksLikeCvat(const Path& /*file*/, std::string_view start)
{
    return hasElement(start, "annotations");
}

} // namespace

LabelFormat cvatFormat()
{
    return {.name = "cvat",
            .title = "CVAT",
            .extensions = {".xml"},
            .hasFilePerImage = false,
            .recognises = looksLikeCvat,
            .readerFor = perFileReader<readCvat>};
}

} // namespace headroom
