#include "engine/dataset/relabelling.h"
#include "engine/formats/label_format.h"
#include "engine/formats/readers/coco_objects.h"

#include <deque>
#include <unordered_map>
#include <utility>

namespace headroom {
namespace {

bool looksLikeCoco(const Path& /*file*/, std::string_view start)
{
    return trimmed(start).starts_with('{') &&
           (mentions(start, "file_name") || mentions(start, "category_id") ||
            mentions(start, "categories"));
}

/// Adds those of `more` that are new. The others complete the objects that they repeat.
void joinObjects(std::vector<ParsedObject>& objects, std::vector<ParsedObject> more)
{
    std::vector<bool> isJoined(objects.size());
    for (ParsedObject& other : more) {
        std::size_t index = 0;
        while (index < isJoined.size() &&
               (isJoined[index] || objects[index].className != other.className ||
                intersectionOverUnion(objects[index].annotation.shape.box,
                                      other.annotation.shape.box) < 0.9))
            ++index;
        if (index == isJoined.size()) {
            objects.push_back(std::move(other));
            continue;
        }
        isJoined[index] = true;
        if (!objects[index].annotation.shape.hasKeypoints())
            objects[index].skeleton = other.skeleton;
        complement(objects[index].annotation, other.annotation);
    }
}

/// Reads one file an item at a time. Its three lists may come in any order, so the objects wait
/// until all has been read.
class CocoReader {
public:
    CocoReader(const ImportSource& source, const Path& file)
        : m_file(file), m_split(source.splitByName(file)), m_boxOrder(source.hints().boxes)
    {
        const Json rest =
            readJsonItems(file, source.hints().encoding, std::bind_front(&CocoReader::take, this));
        if (!rest.contains("categories") &&
            !(rest.contains("images") && rest.contains("annotations")))
            throw unknownFormat(file, "it has none of COCO's lists");
        for (const char* key : {"images", "categories", "annotations"})
            listOf(rest, key, file);
    }

    ParsedLabels finish() &&
    {
        if (m_boxOrder.empty())
            m_boxOrder = boxOrder();
        for (; !m_objects.empty(); m_objects.pop_front())
            place(m_objects.front());
        listClasses();
        joinRepeatedImages();
        return std::move(m_labels);
    }

private:
    struct Object {
        std::string id;
        std::string imageId;
        std::string classId;
        CocoObject content;
    };

    struct Category {
        std::string id;
        ObjectClass content;
        std::shared_ptr<const Skeleton> skeleton;
        bool isAmbiguous = false;
        bool isUsed = false;
    };

    void take(const std::string& list, const Json& item)
    {
        if (list == "annotations")
            m_objects.emplace_back(textOf(member(item, "id")), textOf(member(item, "image_id")),
                                   textOf(member(item, "category_id")), CocoObject::of(item));
        else if (list == "images")
            takeImage(item);
        else if (list == "categories")
            takeCategory({textOf(item.at("id")), cocoClassOf(item)});
    }

    void takeCategory(Category category)
    {
        if (!category.content.skeleton.names.empty())
            category.skeleton = std::make_shared<const Skeleton>(category.content.skeleton);
        const auto [known, isNew] = m_categoryIndex.emplace(category.id, m_categories.size());
        if (!isNew && m_categories[known->second].content.name == category.content.name)
            return;
        m_categories.push_back(std::move(category));
        m_categories[known->second].isAmbiguous = !isNew;
    }

    void takeImage(const Json& json)
    {
        std::string id = textOf(member(json, "id"));
        ParsedImage image{
            .labelFile = m_file,
            .names = {textOf(member(json, json.contains("file_name") ? "file_name" : "coco_url"))},
            .size = sizeIn(json),
            .split = m_split};
        const auto [known, isNew] = m_imageIndex.emplace(id, m_labels.images.size());
        if (!isNew) {
            ParsedImage& first = m_labels.images[known->second];
            if (first.names == image.names)
                return;
            const std::string what =
                std::format("the labels of the id {}, which both '{}' and '{}' have", id,
                            first.names.front(), image.names.front());
            first.leaveOut(what);
            image.leaveOut(what);
        }
        m_labels.images.push_back(std::move(image));
        m_imageIds.push_back(std::move(id));
        if (!isNew)
            m_ambiguousImages.insert(known->first);
    }

    /// Some converters write two corners. As a corner and a size, many of those reach outside.
    std::string boxOrder()
    {
        constexpr std::size_t fewestToJudgeBy = 3;
        std::size_t outside = 0;
        for (const Object& object : m_objects) {
            const auto index = m_imageIndex.find(object.imageId);
            if (!object.content.hasOpenBox || index == m_imageIndex.end())
                continue;
            const Box& box = object.content.annotation.shape.box;
            const Size size = m_labels.images[index->second].size.value_or(Size());
            if (box.width <= box.x || box.height <= box.y || box.width > size.width + 1 ||
                box.height > size.height + 1)
                return "xywh";
            outside += box.right() > 1.1 * size.width || box.bottom() > 1.1 * size.height ? 1 : 0;
        }
        if (outside < fewestToJudgeBy || 10 * outside < m_objects.size())
            return "xywh";
        m_labels.problems.push_back(
            {Problem::Kind::Interpretation, m_file,
             "the boxes were read as two corners, since they fit their images only so; if they are "
             "misplaced, import again with the box format of a corner and a size (--boxes xywh "
             "--existing replace)"});
        return "xyxy";
    }

    void place(Object& object)
    {
        const auto name = [&object] {
            return "annotation " + (object.id.empty() ? "without an id" : object.id);
        };
        const auto index = m_imageIndex.find(object.imageId);
        if (index == m_imageIndex.end())
            m_labels.problems.push_back(
                {Problem::Kind::LeftOutObject, m_file,
                 std::format("left out {} (there is no image {})", name(), object.imageId)});
        if (index == m_imageIndex.end() || m_ambiguousImages.contains(object.imageId))
            return;
        ParsedImage& image = m_labels.images[index->second];
        auto& [annotation, hasOpenBox, fault, isUsable] = object.content;
        if (hasOpenBox)
            annotation.shape.box = boxInOrder(annotation.shape.box, m_boxOrder);
        promoteRotation(annotation);
        if (annotation.attributes.contains("angle") && !std::exchange(m_hasAngles, true))
            m_labels.problems.push_back(
                {Problem::Kind::Interpretation, m_file,
                 "some annotations have an 'angle', which stays an attribute, as nothing says how "
                 "it turns their boxes; a 'rotation' would be read as degrees clockwise"});

        const auto found = m_categoryIndex.find(object.classId);
        Category* category =
            found == m_categoryIndex.end() ? nullptr : &m_categories[found->second];
        if (category)
            category->isUsed = true;
        if (!isUsable || !category || category->isAmbiguous) {
            const std::string why =
                (category ? "two categories have the id " : "there is no category ") +
                object.classId;
            image.remarks.push_back(
                {.message = std::format("left out {} ({})", name(), isUsable ? why : fault),
                 .where = isUsable ? std::optional(annotation.shape.box) : std::nullopt});
            return;
        }
        if (annotation.shape.mask().bitmap())
            fault = fitBitmap(annotation.shape, hasOpenBox, image);
        if (!fault.empty())
            image.note(Problem::Kind::RepairedObject,
                       std::format("{} in '{}' keeps its box but not its mask, as {}", name(),
                                   image.names.front(), fault),
                       annotation.shape.box);
        image.objects.push_back(
            {category->content.name, std::move(annotation), category->skeleton});
    }

    /// A bitmap spans its image, whatever its own size. Returns why it had to go, if it did.
    static std::string fitBitmap(Shape& shape, bool hasOwnBox, ParsedImage& image)
    {
        const Size own = shape.mask().bitmap()->size;
        image.size = image.size && image.size->pixels() > 0 ? image.size : own;
        const Transform scale = Transform::resizing(own, *image.size);
        if (std::abs(scale.scale.x / scale.scale.y - 1) > 0.05) {
            shape = {shape.box, {{}, shape.keypoints(), shape.rotated()}};
            return std::format("that is {}x{} and the image {}x{}", own.width, own.height,
                               image.size->width, image.size->height);
        }
        if (own == image.size)
            image.units = ParsedImage::Units::OfDeclaredSize;
        else
            shape = {hasOwnBox ? shape.box : scale(shape.box),
                     {shape.mask().transformed(scale), shape.keypoints(), shape.rotated()}};
        return {};
    }

    void listClasses()
    {
        // Some tools put a category 0 before the real ones, as a background or a parent of them
        // all.
        const auto isTop = [](const Category& one) { return one.content.supercategory == "none"; };
        const bool hasOneTop =
            m_categories.size() > 1 && std::ranges::count_if(m_categories, isTop) == 1;
        std::erase_if(m_categories, [&](const Category& one) {
            return one.id == "0" && !one.isUsed &&
                   (contains(caseFolded(one.content.name), "background") ||
                    (hasOneTop && isTop(one)));
        });
        const auto numberOfId = [](const Category& one) { return numberOrNan(one.id); };
        const bool areNumbered = std::ranges::none_of(
            m_categories, [&](const Category& one) { return std::isnan(numberOfId(one)); });
        if (areNumbered)
            std::ranges::stable_sort(m_categories, {}, numberOfId);
        ClassList& list = m_labels.classLists.emplace_back(ClassList{m_file});
        std::vector<std::string> moved;
        for (Category& category : m_categories) {
            if (areNumbered && category.id != std::to_string(list.classes.size() + 1))
                moved.push_back(std::format("'{}' from {} to {}", category.content.name,
                                            category.id, list.classes.size() + 1));
            list.classes.push_back(std::move(category.content));
        }
        if (!moved.empty())
            m_labels.problems.push_back({Problem::Kind::Classes, m_file,
                                         "the categories keep their order, but a COCO export "
                                         "counts them from 1 and so renumbers " +
                                             listed(moved)});
    }

    void joinRepeatedImages()
    {
        std::unordered_map<std::string, std::size_t> firsts;
        std::vector<ParsedImage>& images = m_labels.images;
        for (std::size_t index = 0; index < images.size(); ++index) {
            const auto [known, isNew] = firsts.emplace(images[index].names.front(), index);
            ParsedImage& first = images[known->second];
            if (isNew || first.size != images[index].size)
                continue;
            first.note(
                Problem::Kind::ConflictingLabels,
                std::format("'{}' is listed twice, as ids {} and {}, and has the objects of both",
                            known->first, m_imageIds[known->second], m_imageIds[index]));
            joinObjects(first.objects, std::move(images[index].objects));
            std::ranges::move(images[index].remarks, std::back_inserter(first.remarks));
            images[index].names.clear();
        }
        std::erase_if(images, [](const ParsedImage& image) { return image.names.empty(); });
    }

    Path m_file;
    Split m_split;
    std::string m_boxOrder;
    ParsedLabels m_labels;
    std::vector<std::string> m_imageIds;
    std::unordered_map<std::string, std::size_t> m_imageIndex;
    std::unordered_set<std::string> m_ambiguousImages;
    std::vector<Category> m_categories;
    std::unordered_map<std::string, std::size_t> m_categoryIndex;
    std::deque<Object> m_objects;
    bool m_hasAngles = false;
};

constexpr std::string_view instancesPrefix = "instances_";
constexpr std::string_view keypointsPrefix = "person_keypoints_";

/// The file beside `file` whose name starts with `to` in place of `from`, if there is one.
std::optional<Path> siblingOf(const Path& file, std::string_view from, std::string_view to)
{
    const std::string name = toUtf8(file.filename());
    if (!name.starts_with(from))
        return std::nullopt;
    const Path sibling =
        file.parent_path() / pathFromUtf8(std::string(to) + name.substr(from.size()));
    std::error_code ignored;
    return fs::is_regular_file(sibling, ignored) ? std::optional(sibling) : std::nullopt;
}

bool joinsItsInstances(const Path& file)
{
    return siblingOf(file, keypointsPrefix, instancesPrefix).has_value();
}

void joinKeypoints(ParsedLabels more, ParsedLabels& labels)
{
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t index = 0; const ParsedImage& image : labels.images)
        places.emplace(image.names.front(), index++);
    for (ParsedImage& image : more.images) {
        if (const auto found = places.find(image.names.front()); found != places.end())
            joinObjects(labels.images[found->second].objects, std::move(image.objects));
        else
            labels.images.push_back(std::move(image));
    }
    std::ranges::move(more.classLists, std::back_inserter(labels.classLists));
    std::erase_if(more.problems,
                  [](const Problem& problem) { return problem.kind == Problem::Kind::Classes; });
    append(labels.problems, more.problems);
}

void readCoco(const ReadingContext& context, const Path& file, ParsedLabels& labels)
{
    const auto read = [&context](const Path& one) {
        return readingJson(one, [&] { return CocoReader(context.source, one).finish(); });
    };
    labels = read(file);
    if (const std::optional<Path> keypoints = siblingOf(file, instancesPrefix, keypointsPrefix);
        keypoints && context.source.isFolder())
        append(labels.problems,
               forEachReporting(std::vector{*keypoints}, "Reading labels", context.monitor,
                                Problem::Kind::UnreadFile,
                                [&](const Path& one) { joinKeypoints(read(one), labels); }));
}

/// COCO's other tasks repeat the objects of `instances_*.json`, or have none.
void dropOtherCocoTasks(std::vector<Path>& files)
{
    const auto isJsonNamed = [](const Path& file, std::initializer_list<std::string_view> starts) {
        return hasExtension(file, ".json") && startsWithAny(file, starts);
    };
    if (std::ranges::any_of(files,
                            [&](const Path& file) { return isJsonNamed(file, {instancesPrefix}); }))
        std::erase_if(files, [&](const Path& file) {
            return joinsItsInstances(file) || isJsonNamed(file, {"captions_", "panoptic_", "stuff_",
                                                                 "image_info_", "labels_"});
        });
}

} // namespace

LabelFormat cocoFormat()
{
    return {.name = "coco",
            .title = "COCO",
            .extensions = {".json"},
            .hasFilePerImage = false,
            .recognises = looksLikeCoco,
            .readerFor = perFileReader<readCoco>,
            .isDefaultForExtension = true,
            .dropRedundant = dropOtherCocoTasks,
            .isCompanion = joinsItsInstances};
}

} // namespace headroom
