#pragma once

#include "engine/options/option.h"

#include <QWidget>

#include <functional>

class QFormLayout;
class QLabel;

namespace headroom::ui {

/// An editor for each entry of the option table, named by its key. Basic ones come first.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    explicit SettingsForm(QWidget* parent = nullptr);

    void setSettings(const Settings& settings);
    void setValue(std::string_view key, const QString& text);
    /// Greys out one of a setting's choices, or offers it again.
    void offerChoice(std::string_view key, const QString& choice, bool offered);
    /// Empty while a field holds something that its setting does not accept.
    std::optional<Settings> settings() const;
    void chooseWeightsFile();

signals:
    void changed();
    void modelsWanted();

private:
    struct Editor {
        QWidget* widget = nullptr;
        std::function<QString()> read;
        std::function<void(const QString&)> write;
    };

    struct Field {
        const Option* option = nullptr;
        Editor editor;
        QFormLayout* form = nullptr;
        QLabel* complaint = nullptr;
    };

    Editor makeEditor(const Option& option);
    Editor makeChoice(const Option& option);
    void addField(const Option& option, QFormLayout* form);
    void validate();

    std::vector<Field> m_fields;
};

} // namespace headroom::ui
