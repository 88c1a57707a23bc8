#include "ui/widgets/series.h"

#include <cmath>
#include <span>

namespace headroom::ui {

void Series::append(double x, double y)
{
    m_x << x;
    m_y << y;
    // The average reaches further back as the run grows, so that it stays smooth when zoomed out.
    if (style == Style::Noisy)
        m_smooth << (m_smooth.isEmpty() ? y
                                        : std::lerp(m_smooth.constLast(), y,
                                                    1 / std::sqrt(static_cast<double>(size()))));
}

qsizetype Series::indexNear(double x) const
{
    const qsizetype after =
        std::min<qsizetype>(std::ranges::lower_bound(m_x, x) - m_x.begin(), size() - 1);
    return after > 0 && x - m_x[after - 1] < m_x[after] - x ? after - 1 : after;
}

Series::Points Series::thinned(double left, double right, int columns, bool smoothed) const
{
    Points points;
    if (size() == 0)
        return points;
    const double* values = (smoothed && style == Style::Noisy ? m_smooth : m_y).constData();
    const qsizetype first = std::max<qsizetype>(indexNear(left) - 1, 0);
    const qsizetype end = std::min(indexNear(right) + 2, size());
    const qsizetype stride = std::max<qsizetype>((end - first) / std::max(columns, 1), 1);
    for (qsizetype begin = first; begin < end; begin += stride) {
        double low = values[begin];
        double high = low;
        for (const double value :
             std::span(values + begin, values + std::min(begin + stride, end))) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
        points.x << m_x[begin];
        points.y << low;
        if (high != low) {
            points.x << m_x[begin];
            points.y << high;
        }
    }
    return points;
}

} // namespace headroom::ui
