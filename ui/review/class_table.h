#pragma once

#include "engine/metrics/review.h"
#include "ui/document/document.h"

#include <QWidget>

class QSortFilterProxyModel;
class QStandardItemModel;
class QTreeView;

namespace headroom::ui {

/// The score of each class, to be sorted by any column and filtered by name.
class ClassScoreTable : public QWidget {
    Q_OBJECT

public:
    explicit ClassScoreTable(const Document& document, QWidget* parent = nullptr);

    void setReview(const Review& review);
    /// The labels of the selected rows, or else of the first few.
    std::vector<int> labelsOfInterest() const;

signals:
    void interestChanged();

private:
    const Document& m_document;
    QStandardItemModel* m_rows;
    QSortFilterProxyModel* m_shown;
    QTreeView* m_view;
};

} // namespace headroom::ui
