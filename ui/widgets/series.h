#pragma once

#include <QColor>
#include <QList>
#include <QPointF>

namespace headroom::ui {

/// A chart's line. It may have millions of points, in the order of their x.
class Series {
public:
    enum class Style { Line, Dashed, Dotted, WithDots, Noisy };

    Series(QString title, QColor ink, Style look) : name(std::move(title)), colour(ink), style(look)
    {
    }

    void append(double x, double y);
    qsizetype size() const { return m_x.size(); }
    QPointF at(qsizetype index, bool smoothed = false) const
    {
        return {m_x[index], (smoothed && style == Style::Noisy ? m_smooth : m_y)[index]};
    }
    /// The series must have points.
    qsizetype indexNear(double x) const;

    struct Points {
        QList<double> x;
        QList<double> y;
    };

    /// What draws like the part from `left` to `right` does in that many columns of pixels: each
    /// column's lowest and highest point.
    Points thinned(double left, double right, int columns, bool smoothed) const;

    QString name;
    QColor colour;
    Style style;

private:
    QList<double> m_x;
    QList<double> m_y;
    QList<double> m_smooth; ///< Only for a noisy series.
};

} // namespace headroom::ui
