#pragma once

#include "engine/planning/forecast.h"

#include <QWidget>

namespace headroom::ui {

/// The parts of a forecast, stacked against the budget, with their key below.
class MemoryBar : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    void setForecast(const MemoryParts& parts, Bytes budget);
    QSize minimumSizeHint() const override { return {200, 2 * fontMetrics().height() + 6}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QList<std::pair<QString, Bytes>> m_parts;
    Bytes m_peak = 0;
    Bytes m_budget = 0;
};

} // namespace headroom::ui
