#pragma once

#include "engine/commands/prediction/suggest.h"
#include "ui/annotate/image_editor.h"
#include "ui/document/image_list_model.h"

class QLabel;
class QSlider;

namespace headroom::ui {

class RunPicker;

/// Has a run suggest boxes, and decides on them. Its actions are added to `page`, whose keys they
/// are.
class SuggestionPanel : public QWidget {
    Q_OBJECT

public:
    SuggestionPanel(Document& document, ImageListModel& images, ImageEditor& editor, QWidget* page);

private:
    QLayout* makeDecisions(QWidget* page);
    void suggest(const std::vector<ImageId>& ids, bool thenOrder);
    void receive(const SuggestionResults& suggestions, bool thenOrder);
    void refresh();

    Document& m_document;
    ImageListModel& m_images;
    ImageEditor& m_editor;
    RunPicker* m_run;
    QSlider* m_threshold;
    QLabel* m_thresholdLabel;
    QLabel* m_note;
    QList<QAction*> m_requests;
    QList<QAction*> m_decisions;
    BackgroundTask m_task;
};

} // namespace headroom::ui
