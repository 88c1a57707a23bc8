@echo off
rem Starts run.ps1, which Windows' default execution policy would refuse. No setting is changed.
setlocal
rem Started from PowerShell 7, Windows PowerShell would inherit modules that it cannot load.
set "PSModulePath="
"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -ExecutionPolicy Bypass -File "%~dp0run.ps1" %*
exit /b %ERRORLEVEL%
