#pragma once

#include "ui/predict/prediction_results.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;
class QSlider;

namespace headroom::ui {

class Banner;
class Player;
class RunPicker;

/// Puts a model to work on any images or videos: it shows, counts and saves what it finds.
class PredictPage : public QWidget {
    Q_OBJECT

public:
    explicit PredictPage(Document& document, QWidget* parent = nullptr);
    ~PredictPage() override;

    /// Images, folders of them, or videos.
    void predictOn(const std::vector<Path>& inputs);
    PredictionResults& results() { return m_results; }

signals:
    void labellingWanted(headroom::ImageId id);

private:
    QLayout* makeHeader();
    QWidget* makeSaveButton();
    void askToSave(ResultFormat format, const QString& suffix);
    void applyControls();
    void sendToProject();
    void refresh();

    Document& m_document;
    PredictionResults m_results;
    std::vector<Path> m_inputs;
    Banner* m_banner;
    RunPicker* m_run;
    QSlider* m_threshold;
    QLabel* m_thresholdLabel;
    QCheckBox* m_tracks;
    Player* m_player;
    QPushButton* m_send = nullptr;
    QWidget* m_save = nullptr;
    QAction* m_saveLabelMaps = nullptr;
    BackgroundTask m_sending;
};

} // namespace headroom::ui
