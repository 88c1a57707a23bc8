#pragma once

#include "ui/annotate/image_editor.h"
#include "ui/document/image_list_model.h"

class QLabel;

namespace headroom::ui {

class Canvas;
class ClassPanel;
class SuggestionPanel;
class ToolBox;

/// One image at a time, in the order of the image list, with all that it takes to label it.
class AnnotatePage : public QWidget {
    Q_OBJECT

public:
    AnnotatePage(Document& document, ImageListModel& images, QWidget* parent = nullptr);
    ~AnnotatePage() override;

    const ImageEditor& editor() const { return m_editor; }
    void showImage(ImageId id) { m_editor.setImage(id); }
    /// The same, and it points at `place` and selects the object there, if there is one.
    void showObject(ImageId id, const std::optional<Box>& place);
    void showKeys();
    /// Over the top of the image, so that what it shows moves nothing.
    void floatOverCanvas(QWidget* widget);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    QLayout* makeNavigation();
    QLayout* makeViewControls();
    void makeEditingActions();
    QWidget* makeSidePanel();

    int currentRow() const;
    void step(int by);
    void showNextUnlabelled();
    void copyFromPrevious();
    void lookAhead(int line);
    void addCentredBox();
    void markAsEmpty();
    void refresh();

    Document& m_document;
    ImageListModel& m_images;
    ImageEditor m_editor;
    Canvas* m_canvas;
    ToolBox* m_tools;
    ClassPanel* m_classes;
    SuggestionPanel* m_suggestions;
    ImageFilter::Order m_order = ImageFilter::Order::Added;
    QLabel* m_title;
    QLabel* m_detail;
    QAction* m_reviewed = nullptr;
    QAction* m_empty = nullptr;
};

} // namespace headroom::ui
