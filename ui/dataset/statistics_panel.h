#pragma once

#include "ui/document/document.h"

#include <QScrollArea>

namespace headroom::ui {

class BarChart;

/// Charts of the splits, the balance of classes and the sizes of boxes. Counted only while shown.
class StatisticsPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit StatisticsPanel(Document& document, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();

    Document& m_document;
    BarChart* m_splits;
    BarChart* m_classes;
    BarChart* m_sizes;
};

} // namespace headroom::ui
