#pragma once

#include "ui/predict/prediction_results.h"

#include <QElapsedTimer>
#include <QWidget>

class QLabel;
class QSlider;

namespace headroom::ui {

class FrameView;

/// Steps or plays through the images and frames that have results. Its actions are added to `page`,
/// whose keys they are.
class Player : public QWidget {
    Q_OBJECT

public:
    Player(const Document& document, const PredictionResults& results, QWidget* page);

    std::size_t position() const;
    void showAt(std::size_t index);
    void setHint(const QString& hint);

signals:
    void moved();

protected:
    void hideEvent(QHideEvent* /*event*/) override { setPlaying(false); }

private:
    class Source;

    void followResults();
    void setPlaying(bool playing);
    void advance();
    void load();
    void present();

    const Document& m_document;
    const PredictionResults& m_results;
    FrameView* m_view;
    QSlider* m_slider;
    QLabel* m_caption;
    QAction* m_play = nullptr;
    std::shared_ptr<Source> m_source;
    std::optional<std::size_t> m_loaded; ///< Which result `m_picture` belongs to.
    QImage m_picture;
    QString m_problem;
    int m_resets = 0;
    QTimer m_ticker;
    QElapsedTimer m_clock;
    int m_playedFrom = 0;
    BackgroundTask m_loader;
};

} // namespace headroom::ui
