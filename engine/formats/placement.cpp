#include "engine/formats/placement.h"

#include "engine/imaging/image_header.h"
#include "engine/text/text.h"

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
    return std::ranges::all_of(parts.keypoints, isFinite, &Keypoint::position) &&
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

class ObjectPlacer {
public:
    ObjectPlacer(const ParsedImage& stated, const Path& file, const ImageInfo& inspection,
                 ClassTable& classes)
        : m_stated(stated),
          m_file(file),
          m_orientation(inspection.orientation),
          m_upright(inspection.size),
          m_stored(m_orientation >= 5 ? Size{m_upright.height, m_upright.width} : m_upright),
          m_classes(classes)
    {
    }

    PlacedImage place(const std::string& frame) const
    {
        const std::optional<bool> shown = showsStoredFrame();
        const bool isStored = shown.value_or(frame == "stored");
        PlacedImage placed{{.file = m_file, .size = m_upright, .split = m_stated.split},
                           m_stated.labelFile};
        checkSize(isStored ? m_stored : m_upright, placed.problems);
        placed.image.annotations = annotationsIn(isStored, placed.problems);
        // An image that lost all of its boxes is not known to be empty.
        placed.image.labelled = !placed.image.annotations.empty() ||
                                (m_stated.objects.empty() && m_stated.dropped.empty());
        if (!placed.image.annotations.empty())
            placed.image.ignored = ignoredIn(isStored, placed.image.annotations);

        if (std::vector<Problem> ignored; !shown)
            placed.otherFrame = annotationsIn(!isStored, ignored);
        if (isStored)
            placed.problems.push_back(
                {m_file, "this photo was labelled without its EXIF rotation, so its boxes were "
                         "rotated to match the upright picture"});
        else if (!shown && frame.empty())
            placed.problems.push_back(
                {m_file, "this photo has an EXIF rotation, and its labels are assumed to describe "
                         "the upright picture; if its boxes are misplaced, import again and state "
                         "that the photos were labelled without their rotation (--frame stored)"});
        return placed;
    }

private:
    /// Empty if nothing tells.
    std::optional<bool> showsStoredFrame() const
    {
        if (m_orientation == 1 || m_stated.objects.empty())
            return false;
        if (m_stored == m_upright)
            return std::nullopt;
        const auto fit = [this](Size size) {
            return m_stated.normalised ||
                   std::ranges::none_of(m_stated.objects, [size](const ParsedObject& object) {
                       return overhang(object.annotation.shape.box, size) >
                              0.05 * std::min(size.width, size.height);
                   });
        };
        if (fit(m_stored) != fit(m_upright))
            return fit(m_stored);
        if (m_stated.size == m_stored || m_stated.size == m_upright)
            return m_stated.size == m_stored;
        return std::nullopt;
    }

    void checkSize(Size actual, std::vector<Problem>& problems) const
    {
        if (const std::optional<Size>& size = m_stated.size; size && size != actual)
            problems.push_back(
                {m_stated.labelFile,
                 std::format("'{}' is {}x{}, not {}x{} as declared", toUtf8(m_file.filename()),
                             actual.width, actual.height, size->width, size->height)});
    }

    Annotation upright(Annotation annotation, bool isStored) const
    {
        if (m_stated.normalised)
            annotation.shape = annotation.shape.transformed(
                Transform::resizing({1, 1}, isStored ? m_stored : m_upright));
        if (isStored)
            annotation.shape = annotation.shape.transformed(toUpright(m_orientation, m_upright));
        return annotation;
    }

    std::vector<Box> ignoredIn(bool isStored, const std::vector<Annotation>& kept) const
    {
        std::vector<Box> regions;
        const auto add = [&](const std::optional<Box>& dropped) {
            if (const std::optional<Box> region = regionOf(dropped, kept, m_upright);
                region && std::ranges::count(regions, *region) == 0)
                regions.push_back(*region);
        };
        for (const std::optional<Box>& where : m_stated.dropped)
            add(where ? std::optional(upright({.shape = *where}, isStored).shape.box)
                      : std::nullopt);
        if (kept.size() == m_stated.objects.size())
            return regions;
        for (const auto& [className, stated] : m_stated.objects) {
            if (const Box box = upright(stated, isStored).shape.box;
                m_classes.idOf(className) == 0 || !faultOf(box, m_upright).empty())
                add(box);
        }
        return regions;
    }

    std::vector<Annotation> annotationsIn(bool isStored, std::vector<Problem>& problems) const
    {
        std::vector<Annotation> annotations;
        annotations.reserve(m_stated.objects.size());
        for (std::size_t number = 1; const ParsedObject& object : m_stated.objects) {
            Annotation annotation = upright(object.annotation, isStored);
            annotation.classId = m_classes.idOf(object.className);

            const std::string fault =
                annotation.classId == 0 ? "has no class" : faultOf(annotation.shape.box, m_upright);
            const std::string remark =
                fault.empty() ? repair(annotation) : fault + ", and was left out";
            if (!remark.empty())
                problems.push_back(
                    {m_stated.labelFile,
                     std::format("box {} ('{}') of '{}' {}", number, trimmed(object.className),
                                 toUtf8(m_file.filename()), remark)});
            if (fault.empty())
                annotations.push_back(std::move(annotation));
            ++number;
        }
        numberObjects(annotations);
        return annotations;
    }

    /// Returns what is worth reporting of it.
    std::string repair(Annotation& annotation) const
    {
        const double excess = overhang(annotation.shape.box, m_upright);
        if (excess > 1e-9)
            annotation.shape.box = intersection(annotation.shape.box, Box::covering(m_upright));
        if (!areFinite(annotation.shape.parts())) {
            annotation.shape = annotation.shape.box;
            return "has a polygon or keypoint that is not a number, and keeps only its box";
        }
        return excess > overhangTolerance ? "reaches outside the image, and was clipped" : "";
    }

    const ParsedImage& m_stated;
    const Path& m_file;
    int m_orientation;
    Size m_upright;
    Size m_stored;
    ClassTable& m_classes;
};

} // namespace

ClassId ClassTable::idOf(std::string_view statedName)
{
    std::string spaced(statedName);
    std::ranges::replace_if(spaced, [](unsigned char byte) { return byte < ' '; }, ' ');
    const std::string name(trimmed(spaced));
    if (name.empty())
        return 0;
    const auto [entry, isNew] = m_ids.try_emplace(name, std::ssize(m_names) + 1);
    if (isNew)
        m_names.push_back(name);
    return entry->second;
}

PlacedImage placeObjects(const ParsedImage& stated, const Path& file, const ImageInfo& inspection,
                         const std::string& frame, ClassTable& classes)
{
    PlacedImage placed = ObjectPlacer(stated, file, inspection, classes).place(frame);
    const std::string path = caseFolded(toUtf8(file));
    const std::string name = '/' + caseFolded(stated.names.front());
    placed.namesItExactly = path.ends_with(name) || path.substr(0, path.rfind('.')).ends_with(name);
    return placed;
}

} // namespace headroom
