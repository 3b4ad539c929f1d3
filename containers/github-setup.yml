      - name: Keep the store
        uses: actions/cache@v5
        with:
          path: |
            ~/.local/share/cuclang/v1/unpacked
            ~/.local/share/cuclang/v1/inventories
          key: cuclang-store-@SYSTEM@-${{ runner.arch }}-${{ matrix.toolchain }}-${{ hashFiles(env.LOCK) }}
      - name: Install cuclang and the toolchain
        env:
          CUCLANG_TOOLCHAIN: ${{ matrix.toolchain }}
        run: |
          @INSTALL@
          "$HOME/.local/bin/cuclang" install --locked --manifest "$MANIFEST"
          git config --global --add safe.directory "$PWD"
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
          echo "CUCLANG_MANIFEST=$PWD/$MANIFEST" >> "$GITHUB_ENV"
          echo "CUCLANG_TOOLCHAIN=$CUCLANG_TOOLCHAIN" >> "$GITHUB_ENV"
