#pragma once

#include "ui/annotate/segment_assistant.h"
#include "ui/annotate/tools/tool_options.h"

#include <QWidget>

class QActionGroup;
class QCheckBox;
class QComboBox;
class QSpinBox;

namespace headroom::ui {

class Canvas;
class ImageEditor;
class Tool;

/// The buttons that choose what the mouse draws, and their options. Its actions are added to
/// `page`, whose keys they are.
class ToolBox : public QWidget {
    Q_OBJECT

public:
    ToolBox(Document& document, ImageEditor& editor, Canvas& canvas, QWidget* page);

    /// The images that are likely to be clicked on next, the current one first.
    void expect(std::vector<Path> files);
    /// How to use the chosen tool, or what it is waiting for.
    QString hint() const { return m_status.isEmpty() ? m_hint : m_status; }

signals:
    void hintChanged();

private:
    enum class Mode { Box, Polygon, Brush, Eraser, RotatedBox, Keypoints, Segment };

    void addMode(Mode mode, const QString& name, const QKeySequence& key, const QString& hint,
                 const std::vector<Tool*>& tools);
    void addModes(ImageEditor& editor);
    void addOptions();
    void enter(Mode mode);
    void suitProject(const Dataset& dataset);

    Canvas& m_canvas;
    QWidget* m_page;
    ToolOptions m_options;
    SegmentAssistant m_assistant;
    Mode m_mode = Mode::Box;
    std::vector<Path> m_expected;
    QString m_hint;
    QString m_status;
    QActionGroup* m_modes;
    QSpinBox* m_brushSize;
    QCheckBox* m_labelMap;
    QComboBox* m_kind;
};

} // namespace headroom::ui
