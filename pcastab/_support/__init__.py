"""What every part uses: checks of arguments, files, threads and progress bars."""
