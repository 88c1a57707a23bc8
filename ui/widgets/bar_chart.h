#pragma once

#include <QWidget>

namespace headroom::ui {

/// Labelled horizontal bars, one per line.
class BarChart : public QWidget {
    Q_OBJECT

public:
    struct Bar {
        QString label;
        double value = 0;
        QString figure; ///< The value, as it is written.
        QColor colour;
    };

    using QWidget::QWidget;

    /// A bar of `full` takes the whole width; by default the longest does.
    void setBars(QList<Bar> bars, std::optional<double> full = {});
    const QList<Bar>& bars() const { return m_bars; }
    QSize minimumSizeHint() const override
    {
        return {120, static_cast<int>(m_bars.size()) * lineHeight()};
    }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int lineHeight() const { return fontMetrics().height() + 5; }

    QList<Bar> m_bars;
    double m_full = 1;
};

} // namespace headroom::ui
