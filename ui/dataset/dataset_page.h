#pragma once

#include "ui/document/image_list_model.h"

class QLabel;

namespace headroom::ui {

/// A project's images with their boxes, and its classes, statistics and problems.
class DatasetPage : public QWidget {
    Q_OBJECT

public:
    /// `addActions` bring in more images, and `remedies` mend problems.
    DatasetPage(Document& document, ImageListModel& images, const QList<QAction*>& addActions,
                const QList<QAction*>& remedies, QWidget* parent = nullptr);

    /// Makes it the grid's current image, if it is listed.
    void reveal(ImageId id);
    void showProblems();

signals:
    /// The user wants to annotate it.
    void imageChosen(headroom::ImageId id);
    /// The same for an image with a problem, and perhaps the place of the object in question.
    void problemChosen(headroom::ImageId id, const std::optional<headroom::Box>& place);
    void currentImageChanged(headroom::ImageId id);

protected:
    void showEvent(QShowEvent* /*event*/) override { m_images.refilter(); }

private:
    QWidget* makeSelectionButton();
    QWidget* makeSidePanel(const QList<QAction*>& remedies);
    std::vector<ImageId> selection() const;
    void refresh();

    Document& m_document;
    ImageListModel& m_images;
    Gallery* m_grid;
    QLabel* m_counts;
    QWidget* m_selectionButton;
};

} // namespace headroom::ui
