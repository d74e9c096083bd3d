---
- name: Look for an earlier batch
  ansible.builtin.stat:
    path: "{{ folder }}/batch.json"
  register: earlier

# The batch has a session of its own, so it outlives the connection. The lock is held until it ends.
# The manifest goes in on standard input, so the host never stores the consent.
- name: Start or resume the batch, detached
  vars:
    where: >-
      {{ ['--resume', folder] if earlier.stat.exists
         else ['--out', folder, '--plan', plan] + policy_flags + drives }}
    words: "{{ [installed, 'qualify'] + (['--destroy-list', '-'] if destroy | bool else []) + flags + where }}"
  ansible.builtin.shell:
    cmd: |
      base={{ folder | quote }}
      exec 9>"$base.lock"
      flock --nonblock 9 || { echo running; exit 0; }
      rm -f "$base.exit"
      setsid --fork sh -c '"$@" 9>&-; echo $? >"$0.exit"' "$base" {{ words | map('quote') | join(' ') }} >"$base.log" 2>&1
    stdin: "{{ lookup('file', manifest, rstrip=false) if destroy | bool else '' }}"
    stdin_add_newline: false
  register: start
  changed_when: start.stdout != 'running'

- name: Wait for it to end
  ansible.builtin.command:
    argv: [flock, --nonblock, --conflict-exit-code, "75", "{{ folder }}.lock", cat, "{{ folder }}.exit"]
  register: ending
  until: ending.rc != 75
  delay: "{{ poll_seconds }}"
  retries: "{{ (most_days | float * 86400 / poll_seconds | int) | int }}"
  changed_when: false
  failed_when: false

- name: Read its last words
  ansible.builtin.command:
    argv: [tail, --lines=3, "{{ folder }}.log"]
  register: log
  changed_when: false

# 0, 1 and 3 are verdicts, which the merged report gives.
- name: Check that it ran to its verdicts
  ansible.builtin.assert:
    that: ending.stdout in ['0', '1', '3']
    fail_msg: "sgsmr gave no verdicts (exit code '{{ ending.stdout }}'): {{ log.stdout }}"
    quiet: true

- name: Pack the folder # noqa: command-instead-of-module
  ansible.builtin.command:
    argv: [tar, --create, --gzip, --file, "{{ folder }}.tar.gz", --directory, "{{ folder }}", .]
  changed_when: true

- name: Fetch it
  ansible.builtin.fetch:
    src: "{{ folder }}.tar.gz"
    dest: "{{ results }}/{{ inventory_hostname }}.tar.gz"
    flat: true

- name: Remove the archive from the host
  ansible.builtin.file:
    path: "{{ folder }}.tar.gz"
    state: absent

- name: Unpack it
  delegate_to: localhost
  become: false
  block:
    - name: Remove the copy that an earlier run fetched
      ansible.builtin.file:
        path: "{{ results }}/{{ inventory_hostname }}"
        state: absent

    - name: Make the host's folder
      ansible.builtin.file:
        path: "{{ results }}/{{ inventory_hostname }}"
        state: directory
        mode: u+rwx

    - name: Extract the archive
      ansible.builtin.unarchive:
        src: "{{ results }}/{{ inventory_hostname }}.tar.gz"
        dest: "{{ results }}/{{ inventory_hostname }}"
        remote_src: true
        extra_opts: [--no-same-owner]
