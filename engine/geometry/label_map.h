#pragma once

#include "engine/geometry/mask.h"

#include <map>
#include <span>

namespace headroom {

/// A label for each pixel. Projects and predictions hold one as a stuff mask for each class, so it
/// exists in this form only while it is worked on.
class LabelMap {
public:
    using Label = std::int16_t;
    /// Of a pixel that teaches nothing and is not scored.
    static constexpr Label ignored = -1;

    LabelMap() = default;
    explicit LabelMap(Size size, int label = ignored);

    Size size() const { return m_size; }
    bool empty() const { return m_labels.empty(); }
    /// In reading order.
    std::span<const Label> labels() const { return m_labels; }
    Label at(int x, int y) const { return m_labels[indexOf(x, y)]; }
    void set(int x, int y, int label) { m_labels[indexOf(x, y)] = static_cast<Label>(label); }

    /// These two set the pixels whose centres are covered.
    void fill(const Box& box, int label);
    void paint(const Mask& mask, int label, const Box& window);

    /// Each pixel takes the nearest one's label.
    LabelMap resized(Size size) const;
    /// By label, without the ignored pixels.
    std::map<int, RunLengths> regions() const;
    std::map<int, std::int64_t> areas() const;

    bool operator==(const LabelMap&) const = default;

private:
    std::size_t indexOf(int x, int y) const
    {
        return static_cast<std::size_t>(std::int64_t{y} * m_size.width + x);
    }

    Size m_size;
    std::vector<Label> m_labels;
};

} // namespace headroom
