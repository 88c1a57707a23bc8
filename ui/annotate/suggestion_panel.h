#pragma once

#include "ui/annotate/quick_assistant.h"
#include "ui/document/image_list_model.h"

class QCheckBox;
class QLabel;
class QSlider;

namespace headroom::ui {

class RunPicker;

/// Has a model suggest objects, and decides on them. Its actions are added to `page`, whose keys
/// they are.
class SuggestionPanel : public QWidget {
    Q_OBJECT

public:
    SuggestionPanel(Document& document, ImageListModel& images, ImageEditor& editor, QWidget* page);

    QuickAssistant& quickAssistant() { return m_quick; }

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }
    void hideEvent(QHideEvent* /*event*/) override { m_quick.setActive(false); }

private:
    QLayout* makeRequests(QWidget* page);
    QLayout* makeDecisions(QWidget* page);
    void suggest(const std::vector<ImageId>& ids, bool thenOrder);
    void receive(const SuggestionResults& suggestions, bool thenOrder);
    void suggestMasksForBoxes();
    QString describeSuggestions() const;
    void refresh();

    Document& m_document;
    ImageListModel& m_images;
    ImageEditor& m_editor;
    QuickAssistant m_quick;
    RunPicker* m_run;
    QCheckBox* m_asYouGo;
    QSlider* m_threshold;
    QLabel* m_thresholdLabel;
    QLabel* m_note;
    QString m_remark; ///< On the last request, until anything changes.
    QList<QAction*> m_requests;
    QList<QAction*> m_decisions;
    Path m_askedOf; ///< The project of the last request.
    BackgroundTask m_task;
};

} // namespace headroom::ui
