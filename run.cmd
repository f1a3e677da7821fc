@echo off
rem Starts run.py, which says what it does, on Windows. PYTHON names the interpreter.
setlocal
set "suits=import sys; sys.exit(sys.version_info[:2] < (3, 11))"
set found="%PYTHON%"
if defined PYTHON goto last
set found=py -3
%found% -c "%suits%" >nul 2>nul
if "%errorlevel%"=="0" goto start
set found=python
:last
%found% -c "%suits%" >nul 2>nul
if "%errorlevel%"=="0" goto start
echo run: this needs Python 3.11 or later. Install it from python.org, then run this again.
set status=1
goto end

:start
%found% "%~dp0run.py" %*
set status=%errorlevel%

:end
rem After a double click, the window would close before its message could be read.
if not "%status%"=="0" if "%~1"=="" pause
exit /b %status%
