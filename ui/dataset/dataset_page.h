#pragma once

#include "engine/commands/datasets.h"

#include <QWidget>

#include <memory>

class QComboBox;
class QLabel;
class QListView;
class QListWidget;
class QTabWidget;

namespace headroom::ui {

class ImageListModel;
class ImageView;

/// A project's images with their boxes, its classes, and what its imports reported.
class DatasetPage : public QWidget {
    Q_OBJECT

public:
    explicit DatasetPage(QWidget* parent = nullptr);

    void setProject(const std::shared_ptr<const ProjectContents>& project);

private:
    QWidget* makeBrowser();
    QWidget* makeDetails();
    void showSummary(const DatasetSummary& summary);
    void showProblems(const std::vector<Problem>& problems);
    void showSplit();
    void showImage(const QModelIndex& index);

    std::shared_ptr<const Dataset> m_dataset;
    ImageListModel* m_model;
    QLabel* m_counts;
    QComboBox* m_split;
    QListView* m_grid;
    QLabel* m_caption;
    ImageView* m_view;
    QTabWidget* m_tabs;
    QListWidget* m_classes;
    QListWidget* m_problems;
};

} // namespace headroom::ui
