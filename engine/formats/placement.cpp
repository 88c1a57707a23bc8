#include "engine/formats/placement.h"

#include "engine/formats/coordinates.h"
#include "engine/formats/stated_values.h"

namespace headroom {

namespace {

/// Less than this beyond an edge is rounding, such as that of YOLO's six decimals.
constexpr double overhangTolerance = 0.01;

double overhang(const Box& box, Size size)
{
    return std::max({-box.x, -box.y, box.right() - size.width, box.bottom() - size.height});
}

/// Empty if the box can be kept.
std::string faultOf(const Box& box, Size size)
{
    if (!std::isfinite(box.right()) || !std::isfinite(box.bottom()))
        return "has a coordinate that is missing or not a number";
    if (box.area() <= 0)
        return "has no area";
    if (intersection(box, Box::covering(size)).area() <= 0)
        return "lies outside the image";
    return {};
}

bool areFinite(const ShapeParts& parts)
{
    const auto isFinite = [](Point point) {
        return std::isfinite(point.x) && std::isfinite(point.y);
    };
    const Box bitmap = parts.mask.bitmap() ? parts.mask.extent() : Box();
    return std::ranges::all_of(parts.keypoints, isFinite, &Keypoint::position) &&
           isFinite({bitmap.right(), bitmap.bottom()}) &&
           (!parts.rotated || std::ranges::all_of(parts.rotated->corners(), isFinite)) &&
           std::ranges::all_of(parts.mask.polygons(), [&](const Polygon& polygon) {
               return std::ranges::all_of(polygon, isFinite);
           });
}

/// What must not count as background on account of an object that was left out. Empty if it lies
/// outside the image, or is a stray mark on one of the objects that were `kept`, which are some.
std::optional<Box> regionOf(const std::optional<Box>& dropped, const std::vector<Annotation>& kept,
                            Size size)
{
    if (!dropped || !std::isfinite(dropped->right() + dropped->bottom()))
        return Box::covering(size);
    Box region = *dropped;
    if (region.area() <= 0) {
        const Point centre = region.centre();
        if (std::ranges::any_of(kept, [centre](const Annotation& one) {
                return intersection(one.shape.box, boxAround(centre, 1, 1)).area() > 0;
            }))
            return std::nullopt;
        const Box largest = std::ranges::max(kept, {}, [](const Annotation& one) {
                                return one.shape.box.area();
                            }).shape.box;
        region = boxAround(centre, std::max(region.width, largest.width),
                           std::max(region.height, largest.height));
    }
    region = intersection(region, Box::covering(size));
    return region.area() > 0 ? std::optional(region) : std::nullopt;
}

/// A rectangle needs no polygon besides, and any other four corners keep theirs.
Shape withRotatedBox(const Shape& shape)
{
    const std::vector<Polygon>& polygons = shape.mask().polygons();
    if (polygons.size() != 1 || polygons.front().size() != 4)
        return shape;
    const RotatedBox rotated = RotatedBox::around(polygons.front());
    // Tools round the corners to whole pixels.
    const bool isRectangle = rotated.hasCorners(
        polygons.front(), std::clamp(0.1 * std::min(rotated.width, rotated.height), 0.01, 1.5));
    return {shape.box, {isRectangle ? Mask() : shape.mask(), shape.keypoints(), rotated}};
}

/// Returns what is worth reporting of it.
std::string repair(Shape& shape, Size size)
{
    const double excess = overhang(shape.box, size);
    if (excess > 1e-9)
        shape.box = intersection(shape.box, Box::covering(size));
    if (!shape.isPlainBox() && !areFinite(shape.parts())) {
        shape = shape.box;
        return "has a polygon or keypoint that is not a number, and keeps only its box";
    }
    // A rotated box stays whole, so nothing of it is lost.
    return excess > overhangTolerance && !shape.rotated()
               ? "reaches outside the image, and was clipped"
               : "";
}

class ObjectPlacer {
public:
    ObjectPlacer(const Path& file, Size size, const Coordinates& coordinates, ClassTable& classes)
        : m_placed{{.file = file, .size = size}}, m_coordinates(coordinates), m_classes(classes)
    {
    }

    PlacedImage place(ParsedImage stated) &&
    {
        Image& image = m_placed.image;
        image.split = stated.split;
        m_placed.labelFile = std::move(stated.labelFile);
        if (std::string remark = m_coordinates.remark(imageName()); !remark.empty())
            report(Problem::Kind::Interpretation, std::move(remark));
        for (Remark& remark : stated.remarks) {
            const std::optional<Box> where =
                remark.where ? std::optional(m_coordinates(*remark.where).box) : std::nullopt;
            report(remark.kind, std::move(remark.message), where);
            if (remark.hidesAnObject)
                m_dropped.push_back(where);
        }
        image.annotations.reserve(stated.objects.size());
        for (ObjectId number = 1; ParsedObject& object : stated.objects)
            add(std::move(object), number++);

        // An image that lost all of its boxes is not known to be empty.
        image.labelled = !image.annotations.empty() || m_dropped.empty();
        for (const std::optional<Box>& where : image.labelled ? m_dropped : decltype(m_dropped)()) {
            if (const std::optional<Box> region = regionOf(where, image.annotations, image.size);
                region && std::ranges::count(image.ignored, *region) == 0)
                image.ignored.push_back(*region);
        }
        return std::move(m_placed);
    }

private:
    std::string imageName() const { return toUtf8(m_placed.image.file.filename()); }

    void report(Problem::Kind kind, std::string message, std::optional<Box> where = {})
    {
        if (where && !std::isfinite(where->right() + where->bottom()))
            where.reset();
        m_placed.problems.push_back(
            {kind, m_placed.labelFile, std::move(message), m_placed.image.file, where});
    }

    void add(ParsedObject object, ObjectId number)
    {
        Annotation& annotation = object.annotation;
        Shape& shape = annotation.shape;
        annotation.id = number;
        annotation.classId = m_classes.idOf(object.className);
        shape = m_coordinates(shape);
        const std::string fault =
            annotation.classId == 0 ? "has no class" : faultOf(shape.box, m_placed.image.size);
        if (object.isOriented && fault.empty())
            shape = withRotatedBox(shape);
        const std::string remark =
            fault.empty() ? repair(shape, m_placed.image.size) : fault + ", and was left out";
        if (!remark.empty())
            report(fault.empty() ? Problem::Kind::RepairedObject : Problem::Kind::LeftOutObject,
                   std::format("box {} ('{}') of '{}' {}", number, trimmed(object.className),
                               imageName(), remark),
                   shape.box);
        if (!fault.empty()) {
            m_dropped.emplace_back(shape.box);
            return;
        }
        if (object.skeleton && !shape.keypoints().empty())
            m_placed.skeletons[number] = std::move(object.skeleton);
        m_placed.image.annotations.push_back(std::move(annotation));
    }

    PlacedImage m_placed;
    const Coordinates& m_coordinates;
    ClassTable& m_classes;
    std::vector<std::optional<Box>> m_dropped;
};

bool namesExactly(const std::string& stated, const Path& file)
{
    const std::string path = caseFolded(toUtf8(file));
    const std::string name = '/' + caseFolded(stated);
    return path.ends_with(name) || path.substr(0, path.rfind('.')).ends_with(name);
}

} // namespace

PlacedImage placeObjects(ParsedImage stated, const Path& file, const ImageInfo& inspection,
                         const ImportHints& hints, int evidenceOfResizing, ClassTable& classes)
{
    const auto placeIn = [&](bool isStored, ParsedImage labels) {
        const Coordinates coordinates(labels, inspection, isStored, hints.coordinates,
                                      evidenceOfResizing);
        const bool isExact = namesExactly(labels.names.front(), file);
        PlacedImage placed =
            ObjectPlacer(file, inspection.size, coordinates, classes).place(std::move(labels));
        placed.namesItExactly = isExact;
        return placed;
    };
    if (inspection.traits.orientation == 1 || stated.objects.empty())
        return placeIn(false, std::move(stated));

    const std::optional<bool> shown = showsStoredFrame(stated, inspection);
    const bool isTold = !hints.frame.empty() && !(hints.frameOnlyIfUnclear && shown);
    const bool isStored = isTold ? hints.frame == "stored" : shown.value_or(false);
    PlacedImage placed = placeIn(isStored, stated);
    placed.otherFrame = placeIn(!isStored, std::move(stated)).image.annotations;
    placed.isFrameUnclear = !shown;
    if (!isTold && shown != false)
        placed.problems.push_back(
            {Problem::Kind::Interpretation, file,
             isStored
                 ? "this photo has an EXIF rotation, and its labels seem to describe it without "
                   "that, so its boxes were rotated to match the upright picture; if they are "
                   "misplaced, import again and state that the photos were labelled with their "
                   "rotation applied (--frame upright)"
                 : "this photo has an EXIF rotation, and its labels are assumed to describe "
                   "the upright picture; if its boxes are misplaced, import again and state "
                   "that the photos were labelled without their rotation (--frame stored)"});
    return placed;
}

} // namespace headroom
