#include "engine/formats/coordinates.h"

#include "engine/formats/stated_values.h"

namespace headroom {
namespace {

constexpr int clearEvidence = 3;

Size transposed(Size size)
{
    return {size.height, size.width};
}

Size storedSizeOf(const ImageInfo& image)
{
    return image.traits.orientation >= 5 ? transposed(image.size) : image.size;
}

bool haveSameShape(Size a, Size b)
{
    return std::abs(static_cast<double>(a.width) * b.height /
                        (static_cast<double>(a.height) * b.width) -
                    1) < 0.02;
}

bool isSound(const std::optional<Size>& size)
{
    return size && size->width > 1 && size->height > 1;
}

/// A box may reach a little outside its image, by that share of the shorter side.
bool allFit(const ParsedImage& stated, Size size, double slack = 0.05)
{
    const double margin = std::max(2.0, slack * std::min(size.width, size.height));
    return stated.units == ParsedImage::Units::Shares ||
           std::ranges::none_of(stated.objects, [&](const ParsedObject& object) {
               const Box& box = object.annotation.shape.box;
               return std::max({-box.x, -box.y, box.right() - size.width,
                                box.bottom() - size.height}) > margin;
           });
}

/// Whether there are some, and all would lie within the first pixel and a half. `extentOf` gives an
/// object's, or nothing.
bool areShares(const ParsedImage& stated, const auto& extentOf)
{
    bool hasFraction = false;
    for (const ParsedObject& object : stated.objects) {
        const std::optional<Box> box = extentOf(object.annotation.shape);
        if (box && std::max(box->right(), box->bottom()) > 1.5)
            return false;
        for (const double number :
             box ? std::array{box->x, box->y, box->width, box->height} : std::array<double, 4>())
            hasFraction = hasFraction || number > std::floor(number);
    }
    return hasFraction;
}

} // namespace

int evidenceOfResizing(const ParsedImage& stated, const ImageInfo& image)
{
    // Sides that are swapped are a slip of the tool, or a matter of the EXIF rotation.
    if (!isSound(stated.size) || stated.objects.empty() || stated.size == image.size ||
        stated.size == transposed(image.size))
        return 0;
    const Size actual =
        haveSameShape(*stated.size, storedSizeOf(image)) ? storedSizeOf(image) : image.size;
    const bool isSameShape = haveSameShape(*stated.size, actual);
    if (!allFit(stated, *stated.size))
        return -clearEvidence;
    // Boxes that were drawn on the larger picture would hardly all keep to the smaller one's
    // corner.
    if (!allFit(stated, actual, isSameShape ? 0 : 0.05) ||
        (isSameShape && stated.size->width < 0.9 * actual.width))
        return clearEvidence;
    // Tools write a fixed size more often than users stretch their images.
    return isSameShape ? 0 : -1;
}

std::optional<bool> showsStoredFrame(const ParsedImage& stated, const ImageInfo& image)
{
    const Size stored = storedSizeOf(image);
    if (image.traits.orientation == 1 || stated.objects.empty())
        return false;
    if (stored == image.size)
        return std::nullopt;
    const bool isResized = evidenceOfResizing(stated, image) > 0;
    if (!isResized && allFit(stated, stored) != allFit(stated, image.size))
        return allFit(stated, stored);
    if (isSound(stated.size) &&
        haveSameShape(*stated.size, stored) != haveSameShape(*stated.size, image.size))
        return haveSameShape(*stated.size, stored);
    return std::nullopt;
}

Coordinates::Coordinates(const ParsedImage& stated, const ImageInfo& image, bool isStored,
                         const std::string& unitsHint, int evidence)
    : m_frame(isStored ? storedSizeOf(image) : image.size),
      m_declared(stated.size != m_frame ? stated.size : std::nullopt),
      m_isTold(!unitsHint.empty() || stated.units == ParsedImage::Units::Shares),
      m_toUpright(isStored ? toUpright(image.traits.orientation, image.size) : Transform())
{
    if (unitsHint == "normalised" ||
        (unitsHint.empty() && stated.units == ParsedImage::Units::Shares)) {
        m_boxesAreShares = m_masksAreShares = m_keypointsAreShares = true;
        return;
    }
    if (!unitsHint.empty()) {
        m_isResized = unitsHint == "declared" && isSound(m_declared);
        return;
    }
    m_boxesAreShares =
        areShares(stated, [](const Shape& shape) { return std::optional(shape.box); });
    m_masksAreShares = areShares(stated, [](const Shape& shape) {
        return shape.mask().empty() ? std::nullopt : std::optional(shape.mask().extent());
    });
    m_keypointsAreShares = areShares(stated, [](const Shape& shape) {
        return shape.hasKeypoints() ? std::optional(keypointShape(shape.keypoints()).box)
                                    : std::nullopt;
    });
    if (m_boxesAreShares || !isSound(m_declared) || m_declared == transposed(m_frame))
        return;
    const int own = evidenceOfResizing(stated, image);
    m_isResized = stated.units == ParsedImage::Units::OfDeclaredSize ||
                  (own > -clearEvidence && evidence > 0) ||
                  (own > 0 && haveSameShape(*m_declared, m_frame) && !allFit(stated, m_frame));
}

Shape Coordinates::fromShares(const Shape& shape) const
{
    const Transform scale = Transform::resizing({1, 1}, m_isResized ? *m_declared : m_frame);
    const Shape scaled = shape.transformed(scale);
    if (shape.isPlainBox())
        return m_boxesAreShares ? scaled : shape;
    ShapeParts parts{(m_masksAreShares ? scaled : shape).mask(),
                     (m_keypointsAreShares ? scaled : shape).keypoints(), shape.rotated()};
    if (std::optional<RotatedBox>& rotated = parts.rotated; rotated && m_boxesAreShares) {
        rotated = {scale(rotated->centre), rotated->width * scale.scale.x,
                   rotated->height * scale.scale.y, rotated->degrees};
        return {rotated->extent(), parts};
    }
    return {(m_boxesAreShares ? scaled : shape).box, std::move(parts)};
}

Shape Coordinates::operator()(const Shape& shape) const
{
    Shape result =
        m_boxesAreShares || m_masksAreShares || m_keypointsAreShares ? fromShares(shape) : shape;
    if (m_isResized)
        result = result.transformed(Transform::resizing(*m_declared, m_frame));
    return m_toUpright == Transform() ? result : result.transformed(m_toUpright);
}

std::string Coordinates::remark(const std::string& imageName) const
{
    if (!m_isTold && (m_boxesAreShares || m_masksAreShares || m_keypointsAreShares))
        return std::format("the coordinates of '{}' lie between 0 and 1, and were read as shares "
                           "of its width and height rather than as pixels",
                           imageName);
    if (!m_declared)
        return {};
    const std::string sizes =
        std::format("'{}' is {}x{}, not {}x{} as declared", imageName, m_frame.width,
                    m_frame.height, m_declared->width, m_declared->height);
    if (m_isTold || !isSound(m_declared) || m_declared == transposed(m_frame))
        return sizes + (m_isResized ? ", so its labels were scaled" : "");
    return sizes +
           (m_isResized
                ? ", so its labels were scaled; if they are misplaced, import again with the "
                  "coordinates as the images' own pixels (--coordinates pixels --existing replace)"
                : "; if it was resized after it was labelled, import again with the coordinates as "
                  "pixels of the declared size (--coordinates declared --existing replace)");
}

} // namespace headroom
