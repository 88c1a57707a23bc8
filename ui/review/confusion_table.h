#pragma once

#include "engine/metrics/review.h"

#include <QTableWidget>

namespace headroom::ui {

/// What is taken for what. For a few classes it is a matrix, with each cell shaded by its share of
/// its row, and for more it lists the most confused pairs.
class ConfusionTable : public QTableWidget {
    Q_OBJECT

public:
    explicit ConfusionTable(QWidget* parent = nullptr);

    void setReview(const Review& review);

private:
    void showMatrix(const Review& review, const QStringList& names);
    void listPairs(const Review& review, const QStringList& names);
};

} // namespace headroom::ui
