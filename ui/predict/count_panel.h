#pragma once

#include "ui/predict/prediction_results.h"

#include <QWidget>

class QLabel;
class QTreeView;
class QTreeWidget;

namespace headroom::ui {

/// The counts by class, here and in all, with a box to leave a class out; and those of every image.
class CountPanel : public QWidget {
    Q_OBJECT

public:
    CountPanel(const Document& document, PredictionResults& results, QWidget* parent = nullptr);

    /// The image or frame that "here" means.
    void setPosition(std::size_t index);

signals:
    void chosen(std::size_t index);

private:
    class FrameCounts;

    void listClasses();
    void refresh();

    const Document& m_document;
    PredictionResults& m_results;
    std::size_t m_position = 0;
    QTreeWidget* m_classes;
    QLabel* m_note;
    FrameCounts* m_frames;
    QTreeView* m_table;
};

} // namespace headroom::ui
