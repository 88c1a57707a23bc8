#pragma once

#include "engine/metrics/review.h"

#include <QTableWidget>

namespace headroom::ui {

/// A confusion matrix, with each cell shaded by its share of its row.
class ConfusionTable : public QTableWidget {
    Q_OBJECT

public:
    explicit ConfusionTable(QWidget* parent = nullptr);

    void setReview(const Review& review);
};

} // namespace headroom::ui
